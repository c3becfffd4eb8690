import type { ComponentChildren } from "preact";

export type Pair = [label: ComponentChildren, value: ComponentChildren];

/** A list of labels with their values. */
export function Pairs({ pairs }: { pairs: Pair[] }) {
  if (pairs.length === 0) return null;
  return (
    <dl class="facts">
      {pairs.map(([label, value], index) => (
        <div key={index}>
          <dt class="muted">{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
