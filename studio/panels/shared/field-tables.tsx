import type { FieldView } from "../../python/messages";
import type { Playhead } from "../../session/playhead";
import { TextDiff } from "./text-diff";
import { TickLink } from "./tick-link";

interface FieldTablesProps {
  fields: FieldView[];
  /** The tick that differs. Values of another one are from the next stored state. */
  tick: number;
  sides: [string, string];
  playhead: Playhead;
}

/** Differing values side by side, after the texts that have a diff. */
export function FieldTables({ fields, tick, sides, playhead }: FieldTablesProps) {
  const goTo = (at: number) => playhead.stopAt(at);
  const diffs = fields.flatMap(({ path, tick: at, diff }, index) =>
    diff ? (
      <TextDiff key={`diff ${index}`} lines={diff} sides={sides}>
        <strong>{path}</strong> at <TickLink tick={at} onChoose={goTo} />
      </TextDiff>
    ) : (
      []
    ),
  );
  const values = fields.filter((field) => !field.diff);
  const tables = [...Map.groupBy(values, (field) => field.tick)].map(([at, group]) => (
    <table class="fields" key={at}>
      <caption>
        Values at <TickLink tick={at} onChoose={goTo} />
        {at !== tick && ", the next stored state"}
      </caption>
      <thead>
        <tr>
          <th>Field</th>
          <th>{sides[0]}</th>
          <th>{sides[1]}</th>
        </tr>
      </thead>
      <tbody>
        {group.map(({ path, recorded, replayed }, index) => (
          <tr key={index}>
            <th scope="row">{path.split(/(?=[.[])/).map((step) => [<wbr key={step} />, step])}</th>
            <td>{recorded}</td>
            <td class="replayed">{replayed}</td>
          </tr>
        ))}
      </tbody>
    </table>
  ));
  return [...diffs, ...tables];
}
