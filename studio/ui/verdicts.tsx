import type { Conclusion } from "../python/messages";
import { isOutdated } from "../session/outdated";
import { Icon, type IconName } from "./icon";

export type Verdict = Conclusion["verdict"];

export const TONES: Record<Verdict, string> = {
  verified: "good",
  incomplete: "warn",
  diverged: "bad",
  damaged: "bad",
  unsupported: "warn",
  interrupted: "warn",
};

/** What a picture says if the verifier matched its tick, and the replay that drew it did not. */
export const OTHER_RUN = "Drawn by a replay that diverged: may not be as recorded";

/** A run that differs only in last digits is no success, and no cause for alarm. */
export function toneOf(
  verdict: Verdict,
  conclusion?: Partial<Pick<Conclusion, "reason">> | null,
): string {
  return conclusion?.reason === "rounding" ? "accent" : TONES[verdict];
}

export function wordFor(verdict: Verdict): string {
  return verdict.charAt(0).toUpperCase() + verdict.slice(1);
}

interface OutcomeProps {
  class: string;
  verdict?: Verdict | null;
  conclusion?: Conclusion | null;
  /** What stands there without a verdict, and its icon. */
  otherwise?: string;
  icon?: IconName;
}

/** A verdict's icon and word, in its colour. */
export function Outcome(props: OutcomeProps) {
  const { class: look, verdict, conclusion, otherwise, icon = "busy" } = props;
  if (verdict && isOutdated.value) {
    return (
      <span class={`line ${look} warn`} title="The saved program has not been checked yet.">
        <Icon name="history" />
        Out of date
      </span>
    );
  }
  return (
    <span class={`line ${look} ${verdict ? toneOf(verdict, conclusion) : ""}`}>
      <Icon name={verdict ?? icon} />
      {verdict ? wordFor(verdict) : otherwise}
    </span>
  );
}
