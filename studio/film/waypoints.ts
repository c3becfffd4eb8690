import { lastUpTo } from "../math/search";
import type { Chunk, Waypoint } from "../python/messages";

const BUDGET_BYTES = 64 * 2 ** 20;
const CLOSEST_TICKS = 20;

type OfChunk = Pick<Chunk, "index" | "first" | "waypoints">;

/** The last one from which `tick` still has to be run. */
export function waypointBefore(waypoints: Waypoint[], tick: number): Waypoint | null {
  return waypoints[lastUpTo(waypoints, (waypoint) => waypoint.tick, tick - 1)] ?? null;
}

export function bytesOf(waypoints: Waypoint[]): number {
  return waypoints.reduce((sum, { packed }) => sum + packed.length, 0);
}

/** The waypoints of the whole run. Whenever they outgrow their budget, their spacing doubles. */
export class Waypoints {
  private readonly byChunk = new Map<number, OfChunk>();
  private spacing = CLOSEST_TICKS;
  private bytes = 0;

  constructor(private readonly budget = BUDGET_BYTES) {}

  /** Some programs never have any. */
  get haveCome(): boolean {
    return this.byChunk.size > 0;
  }

  of(index: number): Waypoint[] {
    return this.byChunk.get(index)?.waypoints ?? [];
  }

  add(chunk: OfChunk): void {
    if (chunk.waypoints.length === 0) return;
    this.keep(chunk);
    while (this.bytes > this.budget) {
      this.spacing *= 2;
      for (const each of this.byChunk.values()) this.keep(each);
    }
  }

  private keep({ index, first, waypoints }: OfChunk): void {
    const kept: Waypoint[] = [];
    for (const each of waypoints) {
      if (each.tick - (kept.at(-1)?.tick ?? first - 1) >= this.spacing) kept.push(each);
    }
    this.bytes += bytesOf(kept) - bytesOf(this.of(index));
    this.byChunk.set(index, { index, first, waypoints: kept });
  }
}
