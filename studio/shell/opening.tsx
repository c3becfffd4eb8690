import { series } from "../session/open-reel";
import type { Session } from "../session/session";
import { Icon } from "../ui/icon";
import { Sentence } from "../ui/sentence";
import { TONES } from "../ui/verdicts";
import { Waiting } from "../ui/waiting";
import { DropArea } from "./drop-area";
import { VerdictActions } from "./verdict-actions";

const HEADLINES: Record<string, string> = {
  damaged: "This file is damaged",
  incomplete: "This file holds no run",
  interrupted: "The file was not checked",
};

/** The page for a file that has not shown itself to be a sound reel, or not yet. */
export function Opening({ session }: { session: Session }) {
  const { verdict, message, phase } = session.verification;
  if (verdict.value === null) {
    const isStarting = phase.value === "starting";
    const starting = series.value
      ? "Opening the take."
      : "Starting Python. The first visit downloads about 15 MB.";
    return (
      <main class="page">
        <Waiting>{isStarting ? starting : "Reading the reel and its checksums."}</Waiting>
      </main>
    );
  }
  return (
    <main class="page">
      <div class="stack page-column">
        <div class="stack outcome">
          <span class={`card-icon ${TONES[verdict.value]}`}>
            <Icon name={verdict.value} />
          </span>
          <h2>{HEADLINES[verdict.value] ?? "This file cannot be opened"}</h2>
          <p>
            <Sentence text={message.value} />
          </p>
          <VerdictActions session={session} />
        </div>
        <DropArea />
      </div>
    </main>
  );
}
