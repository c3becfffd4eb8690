// What the player was doing at a tick.
import { lastUpTo } from "../math/search";
import type { Controls } from "../python/messages";

// A mouse that lies idle for this long is no part of the game.
const IDLE_TICKS = 90;

type Hold = Controls["holds"][number];

/** A game's keys, clicks and pointer, ready to be asked for any tick. */
export class ControlTrack {
  /** The holds of each key or button, with the most pressed first. */
  readonly byName: Hold[][];

  constructor(private readonly controls: Controls) {
    const groups = Map.groupBy(controls.holds, ([name]) => name);
    this.byName = [...groups.values()].sort((a, b) => b.length - a.length);
  }

  heldAt(tick: number): Hold[] {
    return this.byName.flatMap((holds) => {
      const hold = holds[lastUpTo(holds, ([, first]) => first, tick)];
      return hold && tick <= hold[2] ? [hold] : [];
    });
  }

  pointerAt(tick: number): { x: number; y: number; isDown: boolean } | null {
    const { pointer } = this.controls;
    const move = pointer[lastUpTo(pointer, ([from]) => from, tick)];
    const isDown = this.heldAt(tick).some(([, , , isMouse]) => isMouse);
    const isIdle = !move || (!isDown && tick - move[0] > IDLE_TICKS);
    return isIdle ? null : { x: move[1], y: move[2], isDown };
  }
}
