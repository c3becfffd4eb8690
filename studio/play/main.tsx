// The entry of the host's play page.
// biome-ignore-all assist/source/organizeImports: the page's style sheets come before the view's
import { signal } from "@preact/signals";
import { HostPage, Question } from "../ui/host-page";
import { mount } from "../ui/mount";
import { oneLine } from "../ui/format";
import { type Identity, keptIdentity } from "./identity";
import { type Ending, HostSocket } from "./socket";
import { PlayView } from "./view";

const LONGEST_NAME = 40; // as in room/rules/intents.py

const socket = signal<HostSocket | null>(null);

/** A traveler that another tab has made meanwhile comes first, or their token would be lost. */
function join(newcomer?: Identity): void {
  const identity = keptIdentity() ?? newcomer;
  socket.value = identity ? new HostSocket(identity) : null;
}

function PlayPage() {
  const current = socket.value;
  const ending = current?.ending.value;
  return (
    <HostPage world={current?.world.value} purpose="Play">
      {!current && <NamePrompt />}
      {ending && <Ended ending={ending} />}
      {current && !ending && <PlayView key={current} connection={current} />}
    </HostPage>
  );
}

function NamePrompt() {
  return (
    <Question
      title="Join the room"
      action="Join"
      onSubmit={(fields) => join({ name: oneLine(String(fields.get("name"))) })}
    >
      <label class="stack field-label">
        Your name
        <input type="text" name="name" required pattern=".*\S.*" maxLength={LONGEST_NAME} />
      </label>
      <p class="aside">
        The others see it, and it cannot be changed. The room's owner may record names and play, and
        you are told when chat is recorded too.
      </p>
    </Question>
  );
}

function Ended({ ending: { isReplaced, reason } }: { ending: Ending }) {
  const title = isReplaced ? "You are playing in another tab" : "The host ended the connection";
  return (
    <Question
      title={title}
      action={isReplaced ? "Play here" : "Join again"}
      onSubmit={() => join()}
    >
      <p>{isReplaced ? "A traveler plays in one tab at a time." : reason} Your satchel is kept.</p>
    </Question>
  );
}

join();
mount(<PlayPage />);
