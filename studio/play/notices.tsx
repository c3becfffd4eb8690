import { useSignalEffect } from "@preact/signals";
import { Icon } from "../ui/icon";
import { interact, returnToEntry } from "./actions";
import type { Playing } from "./player-state";

const LEAST_READING_MS = 3000;
const MS_A_LETTER = 50;

/** What lies over the map: where they are, what is amiss, what happened and what they can do. */
export function Notices({ playing }: { playing: Playing }) {
  const place = playing.scenery.place.value;
  return (
    <div class="play-notices">
      <div class="play-tags">
        {place && <h2 class="tag clip">{place.name}</h2>}
        <div role="status">
          {playing.status.value?.chat_recorded && <p class="tag on-air">Chat is being recorded</p>}
        </div>
      </div>
      <Hindrance playing={playing} />
      <LastOutcome playing={playing} />
      <Prompt playing={playing} />
    </div>
  );
}

function Hindrance({ playing }: { playing: Playing }) {
  const text = playing.hindrance.value ?? whatIsAwaited(playing);
  return (
    <div role="status" class="play-hindrance">
      {text && (
        <p class={`tag ${playing.hindrance.value ? "warn" : ""}`}>
          <Icon name="busy" />
          {text}
        </p>
      )}
    </div>
  );
}

function whatIsAwaited({ welcome, scenery }: Playing): string | null {
  if (welcome.value === null) return "Joining the room…";
  if (scenery.hasFailed.value) return "Part of the map did not load. Trying again…";
  return scenery.place.value === null ? "Loading the map…" : null;
}

function LastOutcome({ playing: { outcome } }: { playing: Playing }) {
  useSignalEffect(() => {
    if (outcome.value === null) return;
    const reading = LEAST_READING_MS + MS_A_LETTER * outcome.value.text.length;
    const timer = setTimeout(() => (outcome.value = null), reading);
    return () => clearTimeout(timer);
  });
  return (
    <div role="status" aria-label="Outcome" class="play-outcome">
      {outcome.value && (
        <p class={`tag ${outcome.value.isGood ? "" : "warn"}`}>{outcome.value.text}</p>
      )}
    </div>
  );
}

function Prompt({ playing }: { playing: Playing }) {
  const target = playing.target.value;
  const hasFallen = playing.outfit.value?.health === 0;
  if (!playing.canAct.value || !(target || hasFallen)) return <div class="play-prompt" />;
  return (
    <div class="play-prompt">
      <button
        type="button"
        class="primary"
        onClick={() => (hasFallen ? returnToEntry(playing) : interact(playing))}
      >
        <span class="clip">
          {hasFallen ? "You have fallen. Return to recover" : `${target?.verb} ${target?.name}`}
        </span>
      </button>
    </div>
  );
}
