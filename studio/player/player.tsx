// The view for someone who only watches: the picture, the verdict and the playhead.
import type { ComponentChildren } from "preact";
import type { Session } from "../session/session";
import type { Viewing } from "../session/viewing";
import { LiveBanner } from "../shell/live";
import { ProgressBar, Status } from "../shell/status";
import { VerdictBanner } from "../shell/verdict-banner";
import { Slider } from "../timeline/slider";
import { Button, IconButton } from "../ui/buttons";
import { number } from "../ui/format";
import { wantsPlayer } from "./mode";
import "../styles/player.css";

export function PlayerButton() {
  return (
    <IconButton icon="player" label="Show the player" onClick={() => (wantsPlayer.value = true)} />
  );
}

export function PlayerHeader({ session }: { session: Session | null }) {
  return (
    <header class="line player-header">
      <h1 class="file-name clip">{session?.source.name}</h1>
      <Status session={session} />
      {session?.verification.verdict.value === null && <ProgressBar session={session} />}
      <Button
        title="Show the state, the lanes and the rest"
        onClick={() => (wantsPlayer.value = false)}
      >
        Studio
      </Button>
    </header>
  );
}

interface PlayerProps {
  session: Session;
  viewing: Viewing;
  /** The main view. */
  children: ComponentChildren;
}

export function Player({ session, viewing, children }: PlayerProps) {
  return (
    <main class="fill player">
      <div class="player-notes">
        <LiveBanner viewing={viewing} />
        <VerdictBanner session={session} viewing={viewing} />
      </div>
      {children}
      <Controls viewing={viewing} />
    </main>
  );
}

function Controls({ viewing }: { viewing: Viewing }) {
  const { playhead, clock } = viewing;
  const [tick, isPlaying] = [playhead.tick.value, playhead.playing.value];
  return (
    <div class="line player-controls">
      <IconButton
        icon={isPlaying ? "pause" : "play"}
        label={isPlaying ? "Pause" : "Play"}
        onClick={() => playhead.toggle()}
      />
      <Slider viewing={viewing} />
      <span class="muted" title={`Tick ${number(tick)} of ${number(playhead.last)}`}>
        {clock.label(tick)} / {clock.label(playhead.last)}
      </span>
    </div>
  );
}
