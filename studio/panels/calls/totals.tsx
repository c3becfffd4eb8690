import { useSignal } from "@preact/signals";
import type { Total } from "../../python/messages";
import type { Viewing } from "../../session/viewing";
import { counted, duration, number } from "../../ui/format";

const MOST_ROWS = 100;

interface TotalsProps {
  viewing: Viewing;
  /** What each actor is known by. */
  sources: ReadonlyMap<string, string>;
}

/** The sums of the whole reel on one line, which unfolds into those by model and by actor. */
export function Totals({ viewing, sources }: TotalsProps) {
  const isOpen = useSignal(false);
  const { list, title } = viewing.calls;
  const { total } = list;
  const hasTokens = total.tokens_in + total.tokens_out > 0;
  const summary = [
    counted(total.count, { Jobs: "job", Calls: "call" }[title as string] ?? "request"),
    total.failed > 0 && `${number(total.failed)} failed`,
    total.reused > 0 && `${number(total.reused)} reused`,
    hasTokens && `${counted(total.tokens_in, "token")} in, ${number(total.tokens_out)} out`,
    total.seconds > 0 && `${duration(total.seconds)} in all`,
  ];
  const columns = [
    ["Count", "count"],
    ["Failed", "failed"],
    ["Reused", "reused"],
    ["Tokens in", "tokens_in"],
    ["Tokens out", "tokens_out"],
  ] as const;
  const used = columns.filter(([, key]) => total[key] > 0);
  const group = (heading: string, totals: Total[], isActor: boolean) =>
    totals.some(({ name }) => name !== null) && (
      <tbody aria-label={heading}>
        <tr class="muted">
          {[heading, ...used.map(([label]) => label), "Time"].map((label) => (
            <th key={label} scope="col">
              {label}
            </th>
          ))}
        </tr>
        {totals.slice(0, MOST_ROWS).map((row) => {
          const source = isActor && row.name !== null ? sources.get(row.name) : undefined;
          return (
            <tr key={row.name}>
              <th scope="row">
                {row.name === null ? "None" : isActor ? viewing.nameOf(row.name) : row.name}
                {source && source !== "label" && <span class="muted"> by its {source}</span>}
              </th>
              {used.map(([, key]) => (
                <td key={key}>{number(row[key])}</td>
              ))}
              <td>{duration(row.seconds)}</td>
            </tr>
          );
        })}
        {totals.length > MOST_ROWS && (
          <tr class="muted">
            <td colSpan={used.length + 2}>and {number(totals.length - MOST_ROWS)} more</td>
          </tr>
        )}
      </tbody>
    );
  const words = summary.filter(Boolean).join(" · ");
  if ([...list.by_model, ...list.by_actor].every(({ name }) => name === null)) {
    return <p class="aside totals">{words}</p>;
  }
  return (
    <details class="totals" onToggle={({ currentTarget }) => (isOpen.value = currentTarget.open)}>
      <summary class="aside">{words}</summary>
      {isOpen.value && (
        <table aria-label="Totals">
          {group("Model", list.by_model, false)}
          {group("Actor", list.by_actor, true)}
        </table>
      )}
    </details>
  );
}
