import { useState } from "preact/hooks";
import type { Staleness } from "../../session/statecharts";
import type { Viewing } from "../../session/viewing";
import { Menu } from "../../ui/choice";
import { Waiting } from "../../ui/waiting";
import { TickShown } from "../shared/tick-shown";
import "../../styles/statechart.css";
import "../../styles/statechart-drawings.css";
import { number } from "../../ui/format";
import { Traceback } from "../../ui/traceback";
import { History } from "./history";
import { FaultNotice, HostFacts, LifecycleBadge } from "./host";
import { Layer } from "./layer";
import { Trace } from "./trace";

export default function Statechart({ viewing }: { viewing: Viewing }) {
  const [chosen, choose] = useState(0);
  const { seen, stale } = viewing.statecharts.value ?? {};
  const index = seen && chosen < seen.charts.length ? chosen : 0;
  const chart = seen?.charts[index];
  if (!seen || !chart) {
    return stale ? <p class="notice bad">{stale.reason}</p> : <Waiting>Finding the chart.</Waiting>;
  }
  const state = viewing.inspector.state.value;
  return (
    <section class={stale ? "fill statechart stale" : "fill statechart"} aria-label="Statechart">
      <div class="wrap-line top-strip">
        <h2 class="clip">{viewing.nameOf(viewing.focus.actor.value ?? chart.actor)}</h2>
        <LifecycleBadge chart={chart} />
        <TickShown viewing={viewing} tick={seen.tick} />
      </div>
      {seen.charts.length > 1 && (
        <Menu
          label="Chart"
          value={String(index)}
          options={seen.charts.map(({ title, actor }, at) => [String(at), `${title} · ${actor}`])}
          onChoose={(at) => choose(Number(at))}
        />
      )}
      {stale && <StaleNotice stale={stale} tick={seen.tick} />}
      {!stale && state?.source === "differs" && <p class="notice bad">{state.notice}</p>}
      <FaultNotice chart={chart} />
      <div key={chart.fingerprint} class="scroller" tabIndex={0}>
        <div class="parts">
          {chart.layers.map((layer) => (
            <Layer key={layer.name} layer={layer} />
          ))}
          <History chart={chart} playhead={viewing.playhead} />
          <Trace chart={chart} />
          <HostFacts chart={chart} />
        </div>
      </div>
    </section>
  );
}

function StaleNotice({ stale, tick }: { stale: Staleness; tick: number }) {
  return (
    <div class="notice warn">
      <strong>Stale: this is tick {number(tick)}.</strong> {stale.reason}
      {stale.traceback && (
        <details>
          <summary>Traceback</summary>
          <Traceback text={stale.traceback} />
        </details>
      )}
    </div>
  );
}
