import { useSignal } from "@preact/signals";
import { counted } from "../ui/format";
import { oneLine } from "../ui/one-line";
import { Log } from "./log";
import type { Playing } from "./player-state";

const LONGEST_LINE = 280; // as in host/settings.py

interface ChatProps {
  playing: Playing;
  /** Gives the keys back to the map. */
  onDone(): void;
}

export function ChatPanel({ playing, onDone }: ChatProps) {
  const draft = useSignal("");
  const [lines, status] = [playing.chat.value, playing.status.value];
  const send = (event: Event) => {
    event.preventDefault();
    if (!playing.canAct.value) return;
    const text = oneLine(draft.value);
    if (text) playing.connection.say?.(text);
    draft.value = "";
    onDone();
  };
  return (
    <section class="play-panel chat" aria-label="Chat">
      <div class="play-row">
        <h2>Chat</h2>
        {status && playing.canAct.value && (
          <span class="aside">{counted(status.players, "player")}</span>
        )}
      </div>
      <Log name="Messages" last={lines.at(-1)}>
        {lines.length === 0 && <p class="aside">Everyone in the room reads what you say.</p>}
        {lines.map(({ number, traveler, name, text }) => (
          // The host's own word has a look that no player's name can have.
          <p key={number} class={traveler === null ? "pill warn" : ""}>
            {traveler !== null && (
              <strong>
                <bdi>{name}</bdi>{" "}
              </strong>
            )}
            <bdi>{text}</bdi>
          </p>
        ))}
      </Log>
      {status?.chat_recorded && <p class="on-air aside">Chat is being recorded</p>}
      <form class="play-row" onSubmit={send}>
        <input
          type="text"
          aria-label="Message"
          placeholder="Say something"
          autocomplete="off"
          enterkeyhint="send"
          maxLength={LONGEST_LINE}
          value={draft.value}
          onInput={(event) => (draft.value = event.currentTarget.value)}
          onKeyDown={({ key, isComposing }) => key === "Escape" && !isComposing && onDone()}
        />
        <button type="submit" disabled={!playing.canAct.value}>
          Send
        </button>
      </form>
    </section>
  );
}
