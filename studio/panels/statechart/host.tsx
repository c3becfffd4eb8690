import type { StatechartPanel } from "../../python/messages";
import { counted, number } from "../../ui/format";
import { Pairs } from "../../ui/pairs";
import { seconds } from "./format";
import { Part } from "./part";

type Props = { chart: StatechartPanel };

export function LifecycleBadge({ chart: { fault, cursor, lifecycle } }: Props) {
  if (fault) return <span class="pill bad">faulted</span>;
  if (cursor !== null) return <span class="pill warn">previewing</span>;
  return <span class={lifecycle === "running" ? "pill good" : "pill"}>{lifecycle}</span>;
}

export function FaultNotice({ chart: { fault, needs_correction } }: Props) {
  if (!fault && !needs_correction) return null;
  return (
    <p class="notice bad">
      {fault && (
        <>
          <strong>Fault:</strong> {fault}.{" "}
        </>
      )}
      {needs_correction && "The world needs correction: it may be ahead of the chart."}
    </p>
  );
}

export function HostFacts({ chart }: Props) {
  const { lifecycle, diagnostics, bindings, capacities } = chart;
  const noted = diagnostics.length > 0 ? `, ${counted(diagnostics.length, "diagnostic")}` : "";
  return (
    <Part title="Host" summary={lifecycle + noted}>
      <Pairs
        pairs={[
          ["Chart", chart.title],
          ["Fingerprint", <code title={chart.fingerprint}>{chart.fingerprint.slice(0, 16)}</code>],
          ["Lifecycle", lifecycle],
          ["Clock", `${seconds(chart.time)}, at ${chart.time_scale}×`],
          ["Fault", chart.fault ?? "none"],
        ]}
      />
      {diagnostics.length > 0 && (
        <>
          <h3>Diagnostics</h3>
          <ul class="items">
            {diagnostics.map((text, index) => (
              <li key={index}>{text}</li>
            ))}
          </ul>
        </>
      )}
      {bindings.length > 0 && (
        <>
          <h3>Bindings</h3>
          <Pairs pairs={bindings} />
        </>
      )}
      <h3>Capacities</h3>
      <Pairs pairs={capacities.map(([name, size]) => [name, number(size)])} />
    </Part>
  );
}
