import type { Viewing } from "../../session/viewing";
import { number } from "../../ui/format";
import { Icon } from "../../ui/icon";

/** Says which tick the shown state belongs to, since the state lags behind the playhead. */
export function TickShown({ viewing, tick }: { viewing: Viewing; tick: number }) {
  const { inspector, playhead } = viewing;
  const state = inspector.state.value;
  const hasEveryTick = state?.source !== "stored" && viewing.verification.python !== "none";
  const isBehind = hasEveryTick && state?.tick !== playhead.tick.value && !inspector.problem.value;
  return (
    <span class={`line aside tick-shown ${isBehind ? "behind" : ""}`}>
      <Icon name="busy" />
      State at tick {number(tick)}
    </span>
  );
}
