import { useState } from "preact/hooks";
import type { StatechartPanel, TraceRow } from "../../python/messages";
import { Menu, type Option } from "../../ui/choice";
import { counted, number } from "../../ui/format";
import { VirtualList } from "../../ui/virtual-list";
import { Part } from "./part";

const ROW_HEIGHT = 20;

export function Trace({ chart }: { chart: StatechartPanel }) {
  const [filter, setFilter] = useState("");
  const rows = newestTickFirst(chart.trace).filter(
    ({ state, transition }) =>
      !filter ||
      (state !== null && filter === `state ${state}`) ||
      (transition !== null && filter === `transition ${transition}`),
  );
  if (chart.trace.length === 0) {
    return (
      <Part title="Trace" summary="empty">
        <p class="aside">A host with trace=N keeps the last N steps of its ticks.</p>
      </Part>
    );
  }
  const all = counted(chart.trace.length, "row");
  const states = chart.layers.flatMap((layer) => layer.states);
  const transitions = chart.layers.flatMap((layer) => layer.transitions);
  const groups = {
    State: filtersBy("state", states),
    Transition: filtersBy("transition", transitions),
  };
  return (
    <Part title="Trace" summary={filter ? `${number(rows.length)} of ${all}` : all}>
      <Menu
        label="Show"
        value={filter}
        options={[["", "Everything"]]}
        groups={groups}
        onChoose={setFilter}
      />
      <div class="fill trace">
        {rows.length === 0 && <p class="empty">The trace has none of that at this tick.</p>}
        {rows.length > 0 && (
          <VirtualList
            label="Trace"
            items={rows}
            rowHeight={ROW_HEIGHT}
            row={(row, index) => <Row row={row} isFirst={row.tick !== rows[index - 1]?.tick} />}
          />
        )}
      </div>
    </Part>
  );
}

/** Within a tick, the rows keep the order in which things happened. */
function newestTickFirst(trace: TraceRow[]): TraceRow[] {
  const ticks: TraceRow[][] = [];
  for (const row of trace) {
    if (row.kind === "inputs" || ticks.length === 0) ticks.push([]);
    ticks.at(-1)?.push(row);
  }
  return ticks.reverse().flat();
}

function filtersBy(kind: string, named: { name: string }[]): Option[] {
  return [...new Set(named.map(({ name }) => name))].map((name) => [`${kind} ${name}`, name]);
}

function Row({ row: { tick, kind, text }, isFirst }: { row: TraceRow; isFirst: boolean }) {
  return (
    <div class={isFirst ? "trace-row first" : "trace-row"} data-kind={kind}>
      <span class="aside" title="The actor's tick">
        {isFirst && number(tick)}
      </span>
      <span class="aside">{kind}</span>
      <span class="clip" title={text}>
        {text}
      </span>
    </div>
  );
}
