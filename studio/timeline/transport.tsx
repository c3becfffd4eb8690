import { edition } from "../edition";
import { pythonOf } from "../python/choice";
import { session } from "../session/open-reel";
import type { Viewing } from "../session/viewing";
import { workshopMode } from "../session/workshop-mode";
import { LiveButton } from "../shell/live";
import { Button, IconButton } from "../ui/buttons";
import { Choice } from "../ui/choice";
import { number } from "../ui/format";
import { NumberField } from "./number-field";
import { SPEED_OPTIONS } from "./speeds";

export function Transport({ viewing }: { viewing: Viewing }) {
  const { playhead } = viewing;
  const isPlaying = playhead.playing.value;
  return (
    <>
      <div class="transport-buttons">
        <IconButton
          icon="first"
          label="First tick"
          onClick={() => playhead.stopAt(playhead.first)}
        />
        <IconButton icon="left" label="Previous tick" onClick={() => playhead.step(-1)} />
        <Button
          icon={isPlaying ? "pause" : "play"}
          class="primary play"
          onClick={() => playhead.toggle()}
        >
          {isPlaying ? "Pause" : "Play"}
        </Button>
        <IconButton icon="right" label="Next tick" onClick={() => playhead.step(1)} />
        <IconButton icon="last" label="Last tick" onClick={() => playhead.stopAt(playhead.last)} />
        <Choice
          label="Speed"
          value={String(playhead.speed.value)}
          options={SPEED_OPTIONS}
          onChoose={(speed) => (playhead.speed.value = Number(speed))}
        />
        <LiveButton viewing={viewing} />
      </div>
      <TickField viewing={viewing} />
      <EpisodeField viewing={viewing} />
      {edition.workshop &&
        session.value?.verification.isPlayable.value &&
        pythonOf(session.value.source) === "page" &&
        !viewing.verification.following.status.value && (
          <Button
            title="Go on from this tick with the keyboard, and record another reel"
            onClick={() => (workshopMode.value = "branch")}
          >
            Play from here
          </Button>
        )}
    </>
  );
}

function TickField({ viewing: { playhead, clock } }: { viewing: Viewing }) {
  const tick = playhead.tick.value;
  return (
    <NumberField
      label="Tick"
      value={tick}
      last={playhead.last}
      onFocus={() => playhead.pause()}
      onEnter={(typed) => playhead.stopAt(typed)}
    >
      of {number(playhead.last)} · {clock.label(tick)}
    </NumberField>
  );
}

function EpisodeField({ viewing: { playhead, episodes } }: { viewing: Viewing }) {
  const count = episodes.all.value.length;
  if (count === 0) return null;
  return (
    <NumberField
      label="Episode"
      value={episodes.current.value?.number ?? null}
      last={count}
      onFocus={() => playhead.pause()}
      onEnter={(typed) => episodes.goTo(typed)}
    >
      of {number(count)}
    </NumberField>
  );
}
