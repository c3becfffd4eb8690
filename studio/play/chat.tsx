import { useSignal } from "@preact/signals";
import { counted, oneLine } from "../ui/format";
import { Log } from "./log";
import type { PlayerState } from "./player-state";

const LONGEST_LINE = 280; // as in room/host/settings.py

interface ChatProps {
  player: PlayerState;
  /** Gives the keys back to the map. */
  onDone(): void;
}

export function ChatPanel({ player, onDone }: ChatProps) {
  const draft = useSignal("");
  const [lines, status] = [player.chat.value, player.status.value];
  const send = (event: Event) => {
    event.preventDefault();
    if (!player.canAct.value) return;
    const text = oneLine(draft.value);
    if (text) player.connection.say?.(text);
    draft.value = "";
    onDone();
  };
  return (
    <section class="play-panel chat" aria-label="Chat">
      <div class="line">
        <h2 class="rest">Chat</h2>
        {status && player.canAct.value && (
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
      {status?.chat_recorded && <p class="on-air aside toned bad">Chat is being recorded</p>}
      <form class="line" onSubmit={send}>
        <input
          type="text"
          class="rest"
          aria-label="Message"
          placeholder="Say something"
          autocomplete="off"
          enterkeyhint="send"
          maxLength={LONGEST_LINE}
          value={draft.value}
          onInput={(event) => (draft.value = event.currentTarget.value)}
          onKeyDown={({ key, isComposing }) => key === "Escape" && !isComposing && onDone()}
        />
        <button type="submit" disabled={!player.canAct.value}>
          Send
        </button>
      </form>
    </section>
  );
}
