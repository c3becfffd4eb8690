import { useComputed, useSignalEffect } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import type { Viewing } from "../session/viewing";
import { Alert } from "../ui/alert";
import { number } from "../ui/format";
import { VideoButton } from "../video/button";
import { ScreenFrames } from "../video/screen-frames";
import { ScreenCanvas } from "./canvas";
import { isShot } from "./clips";
import { ClipDecoder } from "./decoder";
import type { ScreenFilming } from "./filming";

interface ScreenProps {
  viewing: Viewing;
  filming: ScreenFilming;
}

/** A game's own screen, as the replay draws it. */
export function ScreenPanel({ viewing, filming }: ScreenProps) {
  const { playhead, verification } = viewing;
  const decoder = useMemo(() => new ClipDecoder(), []);
  useEffect(() => {
    filming.start();
    return () => decoder.close();
  }, []);
  // A still takes one more replay, so none is asked for before the verdict.
  const lackingStill = useComputed(() => {
    const isResting = !playhead.playing.value && verification.verdict.value !== null;
    const shot = isResting ? filming.clips.at(playhead.tick.value) : null;
    return isShot(shot) && shot.digest !== filming.stills.latest.value?.digest ? shot.tick : null;
  });
  useSignalEffect(() => filming.stills.want(lackingStill.value));

  return (
    <section class="map screen" aria-label="Screen">
      <div class="bar">
        <h2>
          Screen <span class="aside">as replayed</span>
        </h2>
        <HeldKeys viewing={viewing} />
        <FilmingProgress viewing={viewing} filming={filming} />
        <VideoButton viewing={viewing} makeFrames={() => new ScreenFrames(viewing, filming)} />
      </div>
      <div class="map-area">
        <ScreenCanvas viewing={viewing} filming={filming} decoder={decoder} />
        <ScreenNotices viewing={viewing} filming={filming} />
      </div>
      <Alert class="map-footer warn" text={decoder.problem.value} />
    </section>
  );
}

function HeldKeys({ viewing: { controls, playhead } }: { viewing: Viewing }) {
  const held = controls?.heldAt(playhead.tick.value) ?? [];
  return (
    <ul class="line held-keys" aria-label="Keys that are held">
      {held.map(([name]) => (
        <li key={name}>
          <kbd>{name}</kbd>
        </li>
      ))}
    </ul>
  );
}

function FilmingProgress({ filming, viewing }: ScreenProps) {
  const percent = useComputed(() => Math.floor(100 * filming.clips.share())).value;
  const isLive = viewing.verification.following.isLive.value;
  return filming.isBusy.value && !isLive ? (
    <span class="aside filming">Filming, {percent}%</span>
  ) : null;
}

/** What the picture of a tick is, unless it is simply the one that was recorded. */
function noticeAt({ viewing, filming }: ScreenProps, tick: number): string | null {
  const { verification, playhead, divergedAt } = viewing;
  const shot = filming.clips.at(tick);
  if (!isShot(shot)) return null;
  if (!shot.isRecorded) return "This is the replay's screen. The recorded one was different.";
  const stretch = viewing.stretchAt(tick);
  if (stretch?.status === "differs" && stretch.reason !== "picture") {
    return `Diverged at tick ${number(divergedAt.value ?? stretch.first)}; this frame is as recorded`;
  }
  const crashedAt = verification.conclusion.value?.crashed_at ?? null;
  if (crashedAt !== null && tick === playhead.last) return "The last frame before the crash";
  return shot.tick > tick + 1 ? `The first frame, which comes at tick ${number(shot.tick)}` : null;
}

function whyBlank({ filming }: ScreenProps, tick: number): string | null {
  const shot = filming.clips.at(tick);
  if (isShot(shot)) return null;
  if (shot !== null) return "Replaying up to this tick…";
  if (filming.problem.value !== null) return filming.problem.value;
  return tick > filming.clips.reach.value
    ? "The replay does not get as far as this tick. Go back to see the screen."
    : "The replay shows no frame.";
}

function ScreenNotices(props: ScreenProps) {
  const { tick } = props.viewing.playhead;
  const notice = useComputed(() => noticeAt(props, tick.value)).value;
  const blank = useComputed(() => whyBlank(props, tick.value)).value;
  return (
    <>
      {blank && <p class="map-empty">{blank}</p>}
      <div class="map-notices">{notice && <p class="pill clip warn">{notice}</p>}</div>
    </>
  );
}
