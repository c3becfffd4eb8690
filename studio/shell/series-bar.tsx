import { useSignal } from "@preact/signals";
import type { TakeJoin, TakeView } from "../python/messages";
import { showTake } from "../session/open-reel";
import type { Series } from "../session/series";
import type { Session } from "../session/session";
import { Button } from "../ui/buttons";
import { number } from "../ui/format";
import { Icon, type IconName } from "../ui/icon";
import { Sentence } from "../ui/sentence";
import { Outcome, TONES, type Verdict } from "../ui/verdicts";
import { VerdictActions } from "./verdict-actions";

const JOINS: Record<TakeJoin["status"], Verdict> = {
  holds: "verified",
  gap: "incomplete",
  unchecked: "incomplete",
  broken: "damaged",
};

/** The header speaks of the whole series. This says which take is below, and what is missing. */
export function SeriesBar({ series, session }: { series: Series; session: Session }) {
  const isListed = useSignal(false);
  const { takes, joins } = series.view;
  const take = series.shown.value;
  const verdict = session.verification.verdict.value;
  return (
    <section class="fixed" aria-label="Series">
      <div class="line top-strip series-bar">
        <div class="button-pair">
          <Step label="Previous take" icon="left" to={series.previous} />
          <Step label="Next take" icon="right" to={series.next} />
        </div>
        <div class="line rest series-take" aria-live="polite">
          <strong>
            Take {number(take.number)} of {number(takes.length)}
          </strong>{" "}
          <TakeName take={take} />{" "}
          <Outcome class="toned fixed" verdict={verdict} otherwise="Checking" />
        </div>
        <span class="series-joins muted">{joins}</span>
        <Button aria-expanded={isListed.value} onClick={() => (isListed.value = !isListed.value)}>
          All takes
          <Icon name={isListed.value ? "up" : "down"} />
        </Button>
      </div>
      <Flaws series={series} session={session} />
      {isListed.value && <TakeList series={series} />}
    </section>
  );
}

function Step({ label, icon, to }: { label: string; icon: IconName; to?: TakeView }) {
  // A button that is disabled under the keyboard's focus would lose it.
  return (
    <Button
      icon={icon}
      class={`step step-${icon}`}
      aria-label={label}
      aria-disabled={!to}
      onClick={() => to && showTake({ take: to.number })}
    >
      <span>{label}</span>
    </Button>
  );
}

function TakeName({ take }: { take: TakeView }) {
  return (
    <>
      <bdi class="clip" title={take.name}>
        {take.name}
      </bdi>{" "}
      {take.recovered && (
        <span class="pill warn" title="Its host stopped, and this is what had been saved">
          Recovered
        </span>
      )}
    </>
  );
}

function TakeList({ series }: { series: Series }) {
  return (
    <ul class="take-list" aria-label="Takes" tabIndex={0}>
      {series.view.takes.map((take) => (
        <li key={take.number}>
          {take.join && (
            <p class={`line take-join aside toned-icon ${TONES[JOINS[take.join.status]]}`}>
              <Icon name={JOINS[take.join.status]} />
              {take.join.message}
            </p>
          )}
          <TakeRow series={series} take={take} />
        </li>
      ))}
    </ul>
  );
}

function TakeRow({ series, take }: { series: Series; take: TakeView }) {
  const unchecked = { present: "Not checked", removed: "Removed", unfinished: "Unfinished" };
  const verdict = series.whole.verification.takeVerdicts.value.get(take.number);
  const cells = (
    <>
      <strong>Take {number(take.number)}</strong>{" "}
      <span class="line">
        <TakeName take={take} />
      </span>{" "}
      <span class="take-ticks muted">{take.ticks}</span>{" "}
      <Outcome
        class="toned fixed"
        verdict={verdict}
        otherwise={unchecked[take.status]}
        icon="minus"
      />
    </>
  );
  if (take.status !== "present") return <div class="row take-row muted">{cells}</div>;
  return (
    <Button
      class="row take-row"
      aria-current={take === series.shown.value}
      onClick={() => showTake({ take: take.number })}
    >
      {cells}
    </Button>
  );
}

/** Gaps and missing takes are known at once. The verdict may add a take that does not replay. */
function Flaws({ series: { whole, view }, session }: { series: Series; session: Session }) {
  const [verdict, message] = [whole.verification.verdict.value, whole.verification.message.value];
  const own = session.verification.message.value;
  // The take's own banner, just below, may say the same.
  const isRepeated = own !== "" && message.endsWith(own);
  const isNews = verdict !== "verified" && !isRepeated && !view.flaws.includes(message);
  let text = view.flaws;
  if (isNews) text = verdict === "incomplete" ? message : `${message} ${view.flaws}`;
  if (!text) return null;
  const tone = view.is_damaged ? "bad" : TONES[verdict ?? "incomplete"];
  return (
    <div class={`wrap-line banner ${tone}`}>
      <div>
        <Sentence text={text} />
      </div>
      {isNews && <VerdictActions session={whole} />}
    </div>
  );
}
