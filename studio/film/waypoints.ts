import { lastUpTo } from "../math/search";
import type { Waypoint } from "../python/messages";

const BUDGET_BYTES = 64 * 2 ** 20;

/** The last one from which `tick` still has to be run. */
export function waypointBefore(waypoints: Waypoint[], tick: number): Waypoint | null {
  return waypoints[lastUpTo(waypoints, (waypoint) => waypoint.tick, tick - 1)] ?? null;
}

export function bytesOf(waypoints: Waypoint[]): number {
  return waypoints.reduce((sum, { packed }) => sum + packed.length, 0);
}

/** The waypoints of the whole run. Whenever they outgrow their budget, every other one goes. */
export class Waypoints {
  private readonly byChunk = new Map<number, Waypoint[]>();
  private stride = 1;
  private bytes = 0;

  constructor(private readonly budget = BUDGET_BYTES) {}

  /** Some programs never have any. */
  get haveCome(): boolean {
    return this.byChunk.size > 0;
  }

  of(index: number): Waypoint[] {
    return this.byChunk.get(index) ?? [];
  }

  add(index: number, waypoints: Waypoint[]): void {
    if (waypoints.length === 0) return;
    this.keep(index, waypoints, this.stride);
    while (this.bytes > this.budget) {
      this.stride *= 2;
      for (const [each, kept] of this.byChunk) this.keep(each, kept, 2);
    }
  }

  private keep(index: number, waypoints: Waypoint[], stride: number): void {
    const kept = waypoints.filter((_, position) => (position + 1) % stride === 0);
    this.bytes += bytesOf(kept) - bytesOf(this.of(index));
    this.byChunk.set(index, kept);
  }
}
