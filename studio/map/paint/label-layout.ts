// Where labels go on the screen, so that each is plainly that of its own figure.
import { type Box, middleOf } from "../../film/box";
import { clamp, type Point, type Size } from "../../math/geometry";

export const LABEL_HEIGHT = 17;
const GAP = 6;
// Another figure must be this much further from a label than its own.
const CLEARANCE = 10;
const DISTANCES = [GAP + 4, GAP + 23, GAP + 42];
const DIRECTIONS = [
  [0, -1],
  [0, 1],
  [-1, -1],
  [1, -1],
  [-1, 0],
  [1, 0],
  [-1, 1],
  [1, 1],
] as const;
const REACH = 90;
const MOST_NEIGHBOURS = 40;

/** A figure to label. A width is 0 where it has no such text. */
export interface Subject {
  body: Box;
  widths: { name: number; label: number; both: number };
}

export interface Tag<S extends Subject = Subject> {
  subject: S;
  shows: keyof Subject["widths"];
  box: Box;
  /** From the tag to its figure. */
  line: [Point, Point];
}

/**
 * A name goes above its figure and a label below it. Where either could pass for another body's,
 * both go in one tag at the end of a longer line. Earlier subjects choose first, and one that finds
 * no room gets no tag. A tag keeps off `things` wherever it can.
 */
export function layOutLabels<S extends Subject>(
  subjects: S[],
  bodies: Box[],
  size: Size,
  things: Box[] = [],
): Tag<S>[] {
  const tags: Tag<S>[] = [];
  const isFree = ({ box, line }: Tag) =>
    box.left >= 0 &&
    box.top >= 0 &&
    box.right <= size.width &&
    box.bottom <= size.height &&
    tags.every(
      (other) => gap(box, other.box) > 1 && !crosses(line, other.box) && !crosses(other.line, box),
    );

  const crowded: [S, Box[]][] = [];
  for (const subject of subjects) {
    const others = neighboursOf(subject, bodies);
    const usual = [tagAt(subject, "name", [0, -1], GAP), tagAt(subject, "label", [0, 1], GAP)];
    const wanted = usual.filter(({ shows }) => subject.widths[shows] > 0);
    const isPlain = (tag: Tag) => isFree(tag) && isNearest(tag, others, CLEARANCE);
    const near = neighboursOf(subject, things);
    if (!wanted.every((tag) => hidesNone(tag, near))) {
      const beside = DIRECTIONS.map((direction) => tagAt(subject, "both", direction, GAP));
      const moved = beside.find((tag) => isPlain(tag) && hidesNone(tag, near));
      if (moved) {
        tags.push(moved);
        continue;
      }
    }
    if (wanted.every(isPlain)) tags.push(...wanted);
    else crowded.push([subject, others]);
  }
  for (const [subject, others] of crowded) {
    const free = DISTANCES.flatMap((distance) =>
      DIRECTIONS.map((direction) => tagAt(subject, "both", direction, distance)),
    ).filter(isFree);
    const clear = free.filter((tag) => others.every((other) => staysClearOf(tag, other)));
    const near = neighboursOf(subject, things);
    const tag =
      clear.find((each) => isNearest(each, others, 0) && hidesNone(each, near)) ??
      clear.find((each) => isNearest(each, others, 0)) ??
      clear[0] ??
      (subject === subjects[0] ? free[0] : undefined);
    if (tag) tags.push(tag);
  }
  return tags;
}

/** What a figure stands on, such as a raft, is no neighbour. */
function neighboursOf({ body, widths }: Subject, bodies: Box[]): Box[] {
  const isBeneath = (other: Box) => gap(body, other) === 0 && areaOf(other) > 4 * areaOf(body);
  const near = bodies.filter(
    (other) => other !== body && gap(body, other) < REACH + widths.both && !isBeneath(other),
  );
  if (near.length <= MOST_NEIGHBOURS) return near;
  return near.sort((a, b) => gap(body, a) - gap(body, b)).slice(0, MOST_NEIGHBOURS);
}

function tagAt<S extends Subject>(
  subject: S,
  shows: Tag["shows"],
  [across, down]: readonly [number, number],
  distance: number,
): Tag<S> {
  const { body } = subject;
  const [width, middle] = [subject.widths[shows], middleOf(body)];
  const slant = across && down ? Math.SQRT1_2 : 1;
  const end = {
    x: middle.x + (across * slant * (body.right - body.left)) / 2,
    y: middle.y + (down * slant * (body.bottom - body.top)) / 2,
  };
  const start = { x: end.x + across * distance, y: end.y + down * distance };
  const left = start.x + ((across - 1) * width) / 2;
  const top = Math.round(start.y + ((down - 1) * LABEL_HEIGHT) / 2);
  const box = { left, top, right: left + width, bottom: top + LABEL_HEIGHT };
  return { subject, shows, box, line: [start, end] };
}

function isNearest({ box, subject }: Tag, others: Box[], by: number): boolean {
  const own = gap(box, subject.body);
  return others.every((other) => gap(box, other) >= own + by);
}

function hidesNone({ box }: Tag, things: Box[]): boolean {
  return things.every((thing) => gap(box, thing) > 0);
}

/** Whether a tag leaves a body uncovered, and its line does not seem to lead there. */
function staysClearOf({ box, line, subject }: Tag, other: Box): boolean {
  const isOnTop = gap(pointBox(middleOf(subject.body)), other) === 0;
  return gap(box, other) > 2 && (isOnTop || !crosses(line, other));
}

function crosses([from, to]: Tag["line"], box: Box): boolean {
  // The part of the line that lies within the box, on each axis in turn.
  let [enters, leaves] = [0, 1];
  for (const [start, length, low, high] of [
    [from.x, to.x - from.x, box.left, box.right],
    [from.y, to.y - from.y, box.top, box.bottom],
  ] as const) {
    if (length === 0 && clamp(start, low, high) !== start) return false;
    if (length === 0) continue;
    const [first, second] = [(low - start) / length, (high - start) / length];
    enters = Math.max(enters, Math.min(first, second));
    leaves = Math.min(leaves, Math.max(first, second));
  }
  return enters < leaves;
}

function gap(a: Box, b: Box): number {
  const across = Math.max(0, a.left - b.right, b.left - a.right);
  const down = Math.max(0, a.top - b.bottom, b.top - a.bottom);
  return Math.sqrt(across * across + down * down);
}

function pointBox({ x, y }: Point): Box {
  return { left: x, top: y, right: x, bottom: y };
}

function areaOf({ left, top, right, bottom }: Box): number {
  return (right - left) * (bottom - top);
}
