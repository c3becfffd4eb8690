import { useComputed } from "@preact/signals";
import type { Viewing } from "../session/viewing";
import { useRangeInput } from "../ui/range-input";

const MOST_STRETCHES = 200;

export function Slider({ viewing }: { viewing: Viewing }) {
  const { playhead } = viewing;
  const { first, last } = playhead;
  const track = useComputed(() => trackOf(viewing)).value;
  return (
    <input
      type="range"
      class="playhead-slider"
      aria-label="Playhead"
      min={first}
      max={last}
      step={1}
      value={playhead.tick.value}
      aria-valuenow={playhead.tick.value}
      style={{ "--track": track }}
      {...useRangeInput(playhead.tick.value, (tick) => playhead.seek(tick))}
    />
  );
}

/** Colour stops. The ruler shows every stretch, and this only as many as the eye can tell apart. */
function trackOf({ playhead, stretches, differTone }: Viewing): string {
  const share = (tick: number) =>
    `${(100 * (tick - playhead.first)) / Math.max(1, playhead.last - playhead.first)}%`;
  const stops = stretches.value.slice(0, MOST_STRETCHES).map(({ first, last, status }) => {
    const color = status === "matches" ? "var(--good)" : `var(--${differTone.value})`;
    return `var(--line) 0 ${share(first - 1)}, ${color} 0 ${share(last)}`;
  });
  return [...stops, "var(--line) 0 100%"].join(", ");
}
