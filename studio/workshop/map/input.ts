import { signal } from "@preact/signals";
import type { ObjectBrief } from "../../python/messages";
import type { Point } from "../../ui/gestures";
import type { Bench, Tile } from "../state/world-editor";
import type { Sight } from "./camera-control";

const ARROWS: Record<string, Tile> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** `grip` is the tile of the object by which it is held. */
interface Carried {
  object: ObjectBrief;
  grip: Tile;
  to: Tile;
}

/** What the pointer and the keys do on the editor's map. */
export class Hand {
  /** The tile where a new object would go. */
  readonly cursor = signal<Tile | null>(null);
  readonly hovered = signal<ObjectBrief | null>(null);
  readonly carried = signal<Carried | null>(null);
  private isHeld = false;
  private isDragging = false;

  constructor(
    private readonly bench: Bench,
    private readonly sight: Sight,
  ) {}

  hover(point: Point | null): void {
    if (point && this.bench.adding.value) this.cursor.value = this.sight.tileAt(point);
    this.hovered.value = point && this.objectAt(point);
  }

  tap(point: Point): void {
    const kind = this.bench.adding.value;
    if (kind) this.bench.add(kind, this.sight.within(this.sight.tileAt(point)));
    else this.bench.pick(this.objectAt(point)?.id ?? null);
  }

  drag(point: Point, by: Point): void {
    if (!this.isDragging) this.grab({ x: point.x - by.x, y: point.y - by.y });
    const carried = this.carried.value;
    if (!carried || !this.isHeld) {
      this.sight.pan(by);
      return;
    }
    const [x, y] = this.sight.tileAt(point);
    const to = this.sight.within([x - carried.grip[0], y - carried.grip[1]]);
    this.carried.value = { ...carried, to };
  }

  /** The object stays where it was let go until Python has answered. */
  async release(): Promise<void> {
    const carried = this.isHeld ? this.carried.value : null;
    this.isDragging = this.isHeld = false;
    if (!carried) return;
    const { id, place, at } = carried.object;
    this.bench.pick(id);
    if (String(at) !== String(carried.to)) await this.bench.move(id, place, carried.to);
    if (!this.isHeld) this.carried.value = null;
  }

  letGo(): void {
    this.isHeld = false;
    this.carried.value = null;
  }

  /** Says whether the key is one of the map's. */
  press(key: string): boolean {
    const [kind, cursor, step] = [this.bench.adding.value, this.cursor.value, ARROWS[key]];
    const picked = this.bench.picked.value;
    if (key === "Escape") {
      this.letGo();
      return false;
    }
    if (kind && cursor) {
      if (step) this.moveCursor([cursor[0] + step[0], cursor[1] + step[1]]);
      else if (key === "Enter" || key === " ") this.bench.add(kind, this.sight.within(cursor));
      else return false;
    } else if (picked?.place === this.bench.place.value) {
      if (step) this.bench.nudge(picked.id, step);
      else if (key === "Delete" || key === "Backspace") this.bench.remove(picked.id);
      else return false;
    } else {
      return false;
    }
    return true;
  }

  moveCursor(to: Tile): void {
    this.cursor.value = this.sight.within(to);
    this.sight.reveal(this.cursor.value);
  }

  private grab(point: Point): void {
    const object = this.bench.adding.value ? null : this.objectAt(point);
    this.isDragging = true;
    this.isHeld = object !== null;
    if (!object) return;
    const [x, y] = this.sight.tileAt(point);
    this.carried.value = { object, grip: [x - object.at[0], y - object.at[1]], to: object.at };
  }

  /** The smallest, so that what stands in an area can be picked. */
  private objectAt(point: Point): ObjectBrief | null {
    const [x, y] = this.sight.tileAt(point);
    const covers = ({ place, at: [left, top], size: [columns, rows] }: ObjectBrief) =>
      place === this.bench.place.value &&
      x >= left &&
      y >= top &&
      x < left + columns &&
      y < top + rows;
    const area = ({ size }: ObjectBrief) => size[0] * size[1];
    const there = this.bench.saved.value.objects.filter(covers);
    return there.sort((a, b) => area(a) - area(b))[0] ?? null;
  }
}
