import { useExpiry } from "../ui/expiry";
import { Icon } from "../ui/icon";
import type { PlayerState } from "./player-state";

const LEAST_READING_MS = 3000;
const MS_A_LETTER = 50;

/** What lies over the map: the traveler's place, what is amiss and what happened. */
export function Notices({ player }: { player: PlayerState }) {
  const place = player.loader.place.value;
  return (
    <div class="play-notices">
      <div class="line play-tags">
        {place && <h2 class="tag clip">{place.name}</h2>}
        <div class="fixed at-end" role="status">
          {player.status.value?.chat_recorded && (
            <p class="tag on-air toned bad">
              <b>Chat is being recorded</b>
            </p>
          )}
        </div>
      </div>
      <Blocker player={player} />
      <LastOutcome player={player} />
    </div>
  );
}

function Blocker({ player }: { player: PlayerState }) {
  const text = player.blocker.value ?? whatIsAwaited(player);
  return (
    <div role="status" class="play-blocker">
      {text && (
        <p class={`line tag ${player.blocker.value ? "toned warn" : ""}`}>
          <Icon name="busy" />
          {text}
        </p>
      )}
    </div>
  );
}

function whatIsAwaited({ welcome, loader }: PlayerState): string | null {
  if (welcome.value === null) return "Joining the room…";
  if (loader.hasFailed.value) return "Part of the map did not load. Trying again…";
  return loader.place.value === null ? "Loading the map…" : null;
}

function LastOutcome({ player: { outcome } }: { player: PlayerState }) {
  useExpiry(outcome, ({ text }) => LEAST_READING_MS + MS_A_LETTER * text.length);
  return (
    <div role="status" aria-label="Outcome" class="play-outcome">
      {outcome.value && (
        <p class={`tag ${outcome.value.isGood ? "" : "toned warn"}`}>{outcome.value.text}</p>
      )}
    </div>
  );
}
