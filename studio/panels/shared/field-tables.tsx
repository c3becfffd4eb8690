import type { FieldView } from "../../python/messages";
import type { Playhead } from "../../session/playhead";
import { Button } from "../../ui/buttons";
import { number } from "../../ui/format";

interface FieldTablesProps {
  fields: FieldView[];
  /** The tick that differs. Values of another one are from the next stored state. */
  tick: number;
  sides: [string, string];
  playhead: Playhead;
}

/** Differing values side by side. */
export function FieldTables({ fields, tick, sides, playhead }: FieldTablesProps) {
  return [...Map.groupBy(fields, (field) => field.tick)].map(([at, group]) => (
    <table class="fields" key={at}>
      <caption>
        Values at{" "}
        <Button class="link" onClick={() => playhead.stopAt(at)}>
          tick {number(at)}
        </Button>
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
}
