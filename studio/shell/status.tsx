import { loading } from "../session/open-reel";
import { isOutdated } from "../session/outdated";
import type { Session } from "../session/session";
import { number } from "../ui/format";
import { Outcome } from "../ui/verdicts";
import { LiveSummary } from "./live";

const NEAR_TICKS = 2000;
const PHASES = {
  starting: "Starting Python",
  reading: "Reading the reel",
  checking: "Checking",
  rechecking: "Checking again without drawing",
  seeking: "Checking",
};

/** It is always in the page, so that a screen reader announces each change. */
export function Status({ session }: { session: Session | null }) {
  const verdict = session?.verification.verdict.value;
  const conclusion = session?.verification.conclusion.value;
  const isLive = session?.verification.following.isLive.value;
  const summary = !isOutdated.value && conclusion?.summary;
  const doing = session ? PHASES[session.verification.phase.value] : loading.value && "Loading";
  return (
    <div
      class="line status"
      role="status"
      data-verdict={verdict ? (isOutdated.value ? "outdated" : verdict) : undefined}
    >
      {isLive && <LiveSummary verification={session.verification} />}
      {!isLive && (verdict || doing) && (
        <Outcome class="verdict" {...{ verdict, conclusion }} otherwise={`${doing}…`} />
      )}
      {verdict && summary && (
        <span class="summary clip muted" title={summary}>
          {" "}
          {summary}
        </span>
      )}
    </div>
  );
}

export function ProgressBar({ session }: { session: Session }) {
  const outline = session.viewing.value?.outline;
  if (!outline) return null;
  const checked = Math.max(0, session.verification.reached.value - outline.first_tick);
  const all = outline.last_tick - outline.first_tick;
  // A replay that keeps up with its recording is still a moment behind.
  if (session.verification.following.isLive.value && all - checked < NEAR_TICKS) return null;
  return (
    <div class="line progress muted">
      <progress aria-label="Ticks checked" value={checked} max={Math.max(1, all)} />
      {number(checked)} of {number(all)} ticks
    </div>
  );
}
