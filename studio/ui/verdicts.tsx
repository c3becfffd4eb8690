import type { Conclusion } from "../python/messages";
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

export function wordFor(verdict: Verdict): string {
  return verdict.charAt(0).toUpperCase() + verdict.slice(1);
}

interface OutcomeProps {
  class: string;
  verdict?: Verdict | null;
  /** What stands there without a verdict, and its icon. */
  otherwise?: string;
  icon?: IconName;
}

/** A verdict's icon and word, in its colour. */
export function Outcome({ class: look, verdict, otherwise, icon = "busy" }: OutcomeProps) {
  return (
    <span class={`line ${look} ${verdict ? TONES[verdict] : ""}`}>
      <Icon name={verdict ?? icon} />
      {verdict ? wordFor(verdict) : otherwise}
    </span>
  );
}
