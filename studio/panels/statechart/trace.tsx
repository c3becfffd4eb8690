import { useState } from "preact/hooks";
import type { StatechartPanel, TraceRow } from "../../python/messages";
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
  return (
    <Part title="Trace" summary={filter ? `${number(rows.length)} of ${all}` : all}>
      <label class="menu">
        <span>Show</span>
        <select value={filter} onChange={(event) => setFilter(event.currentTarget.value)}>
          <option value="">Everything</option>
          <optgroup label="State">
            <Options kind="state" named={chart.layers.flatMap(({ states }) => states)} />
          </optgroup>
          <optgroup label="Transition">
            <Options kind="transition" named={chart.layers.flatMap((each) => each.transitions)} />
          </optgroup>
        </select>
      </label>
      <div class="trace">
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

function Options({ kind, named }: { kind: string; named: { name: string }[] }) {
  return [...new Set(named.map(({ name }) => name))].map((name) => (
    <option key={name} value={`${kind} ${name}`}>
      {name}
    </option>
  ));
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
