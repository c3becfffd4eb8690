import type { Viewing } from "../session/viewing";
import type { Frames } from "./frames";
import { nextTask, until } from "./waiting";

// The page gets a turn this often, to show the progress and to hear a cancellation.
const TURN_MS = 50;

export interface Range {
  first: number;
  last: number;
}

/** A tick's picture lasts until the next tick has run. The reel's last lasts as the one before. */
function secondsOf({ clock, playhead }: Viewing, tick: number): number {
  const from = Math.max(playhead.first, Math.min(tick, playhead.last - 1));
  return clock.secondsAt(from + 1) - clock.secondsAt(from);
}

/** Waits until the tick is checked, since its caption says whether it is the recorded picture. */
function checked(viewing: Viewing, tick: number, stop: AbortSignal): Promise<unknown> {
  const { verification, checkedUpTo } = viewing;
  return until(() => verification.verdict.value ?? (checkedUpTo.value > tick || null), stop);
}

/** One frame for each tick of the range. `onFrame` hears how many are done. */
export async function renderVideo(
  viewing: Viewing,
  frames: Frames,
  { first, last, speed }: Range & { speed: number },
  stop: AbortSignal,
  onFrame: (count: number) => void,
): Promise<Blob> {
  const { WebmWriter } = await import("./webm").catch(() => {
    throw new Error("The video encoder did not load; reload the page.");
  });
  await checked(viewing, last, stop);
  const { clock, outline } = viewing;
  const rate = (last - first) / (clock.secondsAt(last) - clock.secondsAt(first));
  const video = new WebmWriter(speed * (Number.isFinite(rate) ? rate : outline.rate));
  try {
    let turn = performance.now();
    for (let tick = first; tick <= last; tick++) {
      await video.add(await frames.paint(tick, stop), secondsOf(viewing, tick) / speed);
      onFrame(tick - first + 1);
      if (performance.now() - turn < TURN_MS) continue;
      await nextTask();
      turn = performance.now();
    }
    return await video.finish();
  } finally {
    await video.close();
  }
}

export async function renderStill(
  viewing: Viewing,
  frames: Frames,
  tick: number,
  stop: AbortSignal,
): Promise<Blob> {
  await checked(viewing, tick, stop);
  return (await frames.still(tick, stop)).convertToBlob({ type: "image/png" });
}
