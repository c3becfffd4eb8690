import type { StatechartPanel } from "../../python/messages";
import { STATECHART_TAB } from "../../session/statecharts";
import type { Viewing } from "../../session/viewing";
import { Button } from "../../ui/buttons";
import { pathOf, seconds } from "./format";

/** A line for each layer, among the selected actor's panels in the snapshot. */
export function Summary({ chart, viewing }: { chart: StatechartPanel; viewing: Viewing }) {
  const open = () => {
    viewing.tab.value = STATECHART_TAB;
    document.getElementById(`tab-${STATECHART_TAB}`)?.focus();
  };
  return (
    <>
      <ul class="items layer-lines">
        {chart.layers.map((layer) => (
          <li key={layer.name}>
            <span class="aside clip">{layer.name}</span>
            <span class="clip">{pathOf(layer) || chart.lifecycle}</span>
            <span class="aside">{layer.path.length > 0 && seconds(layer.seconds)}</span>
          </li>
        ))}
        {chart.fault && <li class="fault toned bad">Fault: {chart.fault}</li>}
      </ul>
      {viewing.focus.actor.value !== null && (
        <Button class="link" onClick={open}>
          Show the statechart
        </Button>
      )}
    </>
  );
}
