import type { LayerView } from "../../python/messages";
import { counted } from "../../ui/format";
import { Diagram } from "./diagram";
import { pathOf, seconds } from "./format";
import { Part } from "./part";

export function Layer({ layer }: { layer: LayerView }) {
  const isActive = layer.path.length > 0;
  return (
    <Part title={layer.name} summary={isActive ? <b>{pathOf(layer)}</b> : "no active state"}>
      {isActive && <LastTransition layer={layer} />}
      <Diagram layer={layer} />
      {layer.transitions.length > 0 && <Transitions layer={layer} />}
    </Part>
  );
}

/** How the layer came to its state, and how far it has got in it. */
function LastTransition({ layer }: { layer: LayerView }) {
  const via = layer.via === null ? undefined : layer.transitions[layer.via];
  const how = via ? `${layer.won ? "Won by" : "Via"} ${via.name}` : "Initial state";
  return (
    <p class="line arrival muted">
      <span
        class={layer.won ? "rest clip won" : "rest clip"}
        title={via && `${how}, from ${via.source}`}
      >
        {how}
      </span>
      <span title="Time in this state">{seconds(layer.seconds)}</span>
      <progress
        class="thin-bar accent"
        aria-label={`Progress of ${layer.name}`}
        value={layer.progress}
      />
      <span class="percent">{Math.floor(layer.progress * 100)}%</span>
    </p>
  );
}

function Transitions({ layer }: { layer: LayerView }) {
  const leaf = layer.path.at(-1);
  return (
    <details class="transitions">
      <summary class="muted">{counted(layer.transitions.length, "transition")}</summary>
      <table>
        <thead>
          <tr>
            <th>From → to</th>
            <th>Name and terms</th>
            <th>Priority</th>
          </tr>
        </thead>
        <tbody>
          {layer.transitions.map(({ source, target, name, terms, priority }, index) => (
            <tr key={index} aria-current={index === layer.via}>
              <td>
                {source === leaf ? <b>{source}</b> : source} → {target}
              </td>
              <td>
                {name} <span class="aside">{terms.join(", ")}</span>
              </td>
              <td>{priority}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </details>
  );
}
