import { edition, isSent } from "../edition";
import type { Session } from "../session/session";
import type { Viewing } from "../session/viewing";
import { number } from "../ui/format";
import { Sentence } from "../ui/sentence";
import { toneOf } from "../ui/verdicts";
import { CheckedBy } from "./checked-by";
import { VerdictActions } from "./verdict-actions";

/** The report's sentence, for every verdict but a plain `verified`. */
export function VerdictBanner({ session, viewing }: { session: Session; viewing: Viewing }) {
  const { verdict, message, conclusion, draws } = session.verification;
  if (verdict.value === null) return session.source.local ? <CheckedBy session={session} /> : null;
  const { unchecked, crashed_at, program_missing } = conclusion.value ?? {};
  const warning = conclusion.value?.[isSent() ? "recipient_warning" : "warning"];
  const warnings = [warning ?? [], filmWarning(viewing.filmDiffersAt.value) ?? []].flat();
  const isPlain = verdict.value === "verified" && crashed_at === null;
  const tone = verdict.value === "verified" ? "warn" : toneOf(verdict.value, conclusion.value);
  const isUnverified = verdict.value === "unsupported" && draws.value === null;
  return (
    <>
      {!isPlain && (
        <div class={`wrap-line banner ${tone}`}>
          <div>
            <p>
              {isUnverified && <strong>This reel is not verified. </strong>}
              <Sentence text={message.value} />
            </p>
            {program_missing && <HowToAddProgram viewing={viewing} />}
          </div>
          <VerdictActions session={session} />
        </div>
      )}
      {warnings.map((text) => (
        <p key={text} class="wrap-line banner warn">
          <span>
            <Sentence text={text} />
          </span>
        </p>
      ))}
      {unchecked && <p class="wrap-line banner">{unchecked}</p>}
      <CheckedBy session={session} />
    </>
  );
}

function filmWarning(tick: number | null): string | null {
  if (tick === null) return null;
  const happened = `The replay that drew the map stopped matching the reel at tick ${number(tick)}, so the map, spans and plots may be wrong. The verdict is not affected.`;
  return isSent()
    ? happened
    : `${happened} Check that draw() only reads, with \`tickreel doctor\`.`;
}

function HowToAddProgram({ viewing }: { viewing: Viewing }) {
  const program = <q>{viewing.outline.program}</q>;
  if (isSent()) {
    return (
      <p>
        Below is what the file itself holds. To replay it, ask whoever sent it for a page with{" "}
        {program}.
      </p>
    );
  }
  const canAdd = edition.python === "page" && !viewing.screen;
  return (
    <p>
      Below is what the file itself holds. To replay it, {canAdd && "add the program's file, or "}
      start the studio with the file of {program}: <code>tickreel studio --program game.py</code>
    </p>
  );
}
