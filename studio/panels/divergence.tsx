import type { Viewing } from "../model/viewing";
import type { FieldView } from "../python/messages";
import { number } from "../ui/format";

/** Where the run stopped matching and how, or where its recorded crash came again. */
export function Divergence({ viewing: { verification, playhead } }: { viewing: Viewing }) {
  const conclusion = verification.conclusion.value;
  const tick = conclusion?.diverged_at ?? conclusion?.crashed_at ?? null;
  if (!conclusion || tick === null) return null;
  const { fields, more_fields, traceback, diverged_at } = conclusion;
  const title = diverged_at === null ? "Crash" : "Divergence";
  // A tick that raised has no state, so the last one before it is the place to look.
  const target = Math.max(playhead.first, Math.min(traceback ? tick - 1 : tick, playhead.last));
  const byTick = Map.groupBy(fields, (field) => field.tick);

  return (
    <section class="divergence" aria-label={title}>
      <div class="bar">
        <h2>{title}</h2>
        <button type="button" onClick={() => playhead.stopAt(target)}>
          Go to tick {number(target)}
        </button>
      </div>
      <div class="divergence-body" tabIndex={0}>
        {[...byTick].map(([at, group]) => (
          <FieldTable
            key={at}
            fields={group}
            isLater={at !== tick}
            onJump={() => playhead.stopAt(at)}
          />
        ))}
        {more_fields && <p class="aside">More fields differ than are listed.</p>}
        {traceback && <pre class="traceback">{traceback}</pre>}
        {fields.length === 0 && !traceback && (
          <p class="aside">
            No field differs at the next stored state. Record with a smaller checkpoint_every to see
            the values.
          </p>
        )}
      </div>
    </section>
  );
}

interface FieldTableProps {
  fields: FieldView[];
  isLater: boolean;
  onJump(): void;
}

function FieldTable({ fields, isLater, onJump }: FieldTableProps) {
  return (
    <table class="fields">
      <caption>
        Values at{" "}
        <button type="button" class="link" onClick={onJump}>
          tick {number(fields[0]?.tick ?? 0)}
        </button>
        {isLater && ", the next stored state"}
      </caption>
      <thead>
        <tr>
          <th>Field</th>
          <th>Recorded</th>
          <th>Replayed</th>
        </tr>
      </thead>
      <tbody>
        {fields.map(({ path, recorded, replayed }, index) => (
          <tr key={index}>
            <th scope="row">{path}</th>
            <td>{recorded}</td>
            <td class="replayed">{replayed}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
