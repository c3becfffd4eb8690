import type { Watch } from "../session/watch";
import { Icon } from "../ui/icon";
import { heightOf, LANE_HEIGHT, type Lane } from "./lanes";
import { Scale } from "./scale";
import type { TickWindow } from "./window";

export function LaneLabels({ lanes, window }: { lanes: Lane[]; window: TickWindow }) {
  return (
    <ul class="lane-labels">
      {lanes.map((lane, index) => (
        <li key={index} style={{ height: `${heightOf(lane)}px` }}>
          <LaneLabel lane={lane} />
          {lane.kind === "curve" && <LaneScale watch={lane.watch} window={window} />}
        </li>
      ))}
    </ul>
  );
}

/** An actor's name is cut short first, since what follows it tells that actor's lanes apart. */
function LaneLabel({ lane }: { lane: Lane }) {
  const { label } = lane;
  const own = lane.kind === "spans" && lane.actor !== null ? ` · ${lane.bars[0]?.lane}` : "";
  const look = own ? "of-actor" : heightOf(lane) > LANE_HEIGHT ? "tall" : "";
  return (
    <span class={`lane-label ${look}`} title={label}>
      {own ? <span class="clip">{label.slice(0, -own.length)}</span> : label}
      {own}
    </span>
  );
}

/** It stands beside the lane, where neither the line nor the playhead runs through it. */
function LaneScale({ watch, window }: { watch: Watch; window: TickWindow }) {
  if (!watch.isDone.value) {
    return (
      <span class="lane-scale" role="img" aria-label="Replaying">
        <Icon name="busy" />
      </span>
    );
  }
  const scale = new Scale(watch.curve, window);
  return (
    <span class="lane-scale">
      {scale.ends.map((level) => (
        <span key={level}>{scale.label(level)}</span>
      ))}
    </span>
  );
}
