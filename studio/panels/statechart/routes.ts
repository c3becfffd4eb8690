// The curves of a diagram's arrows, as SVG paths.
import { clamp, type Point, type Size } from "../../math/geometry";

const PORT_GAP = 10;
const CORNER = 7;
/** The last stretch is straight, so that the arrowhead sits square on its state. */
const STEM = 5;

type Box = Point & Size;

export interface Course {
  from: Box;
  to: Box;
  /** None for a loop. */
  bends: Point[];
}

interface End {
  box: Box;
  toward: Point;
}

export function routesOf(courses: Course[]): string[] {
  const pairs = courses.map(({ from, to, bends }): End[] =>
    from === to
      ? []
      : [
          { box: from, toward: bends[0] ?? to },
          { box: to, toward: bends.at(-1) ?? from },
        ],
  );
  const ends = pairs.flat().toSorted((a, b) => a.toward.x - b.toward.x);
  return courses.map(({ from, bends }, index) => {
    const [start, end] = pairs[index] ?? [];
    if (!start || !end) return loopOn(from);
    const tip = portOf(end, ends);
    const stem = { x: tip.x, y: tip.y + sideOf(end) * STEM };
    return `${curveThrough([portOf(start, ends), ...bends, stem])}L${tip.x} ${tip.y}`;
  });
}

function sideOf({ box, toward }: End): number {
  return toward.y < box.y ? -1 : 1;
}

/** An arrow meets a state as near to where it comes from as the others on that side allow. */
function portOf(end: End, ends: End[]): Point {
  const { box } = end;
  const sharing = ends.filter((other) => other.box === box && sideOf(other) === sideOf(end));
  const reach = box.width / 2 - CORNER;
  const gap = Math.min(PORT_GAP, (2 * reach) / sharing.length);
  let x = box.x - reach - gap;
  for (const [index, other] of sharing.entries()) {
    x = clamp(other.toward.x, x + gap, box.x + reach - gap * (sharing.length - 1 - index));
    if (other === end) break;
  }
  return { x, y: box.y + (sideOf(end) * box.height) / 2 };
}

function curveThrough(points: Point[]): string {
  const steps = points.map(({ x, y }, index) => {
    const before = points[index - 1];
    if (!before) return `M${x} ${y}`;
    const middle = (before.y + y) / 2;
    return `C${before.x} ${middle} ${x} ${middle} ${x} ${y}`;
  });
  return steps.join("");
}

function loopOn({ x, y, width }: Box): string {
  return `M${x + width / 2} ${y - 6}h10a6 6 0 0 1 0 12h-10`;
}
