// What the map says about its picture, without covering it.
import { useComputed } from "@preact/signals";
import { comparison } from "../session/open-reel";
import type { Viewing } from "../session/viewing";
import { number } from "../ui/format";
import { Traceback } from "../ui/traceback";
import { OTHER_RUN } from "../ui/verdicts";

/** Why the picture of a tick may not be what was recorded. */
function doubtAt(viewing: Viewing, tick: number): string | null {
  const stretch = viewing.stretchAt(tick);
  if (stretch?.status === "matches") return viewing.isOfOtherRun(tick) ? OTHER_RUN : null;
  if (stretch?.reason === "rounding") return "Last digits may differ from the recording";
  if (stretch) return `Diverged at tick ${number(stretch.first)}: may not be as recorded`;
  return viewing.verification.verdict.value === null ? "Not yet checked" : "Not checked";
}

function describeGhosts(tick: number): string | null {
  const other = comparison.value?.other;
  const viewing = other?.viewing.value;
  if (!other || !viewing?.verification.draws.value) return null;
  const { first, last } = viewing.playhead;
  if (tick < first || tick > last) return `${other.source.name} does not have this tick`;
  const status = viewing.stretchAt(tick)?.status;
  const isSound = status === "matches" && !viewing.isOfOtherRun(tick);
  const doubt = isSound ? "" : ` (${status ? "diverged" : "not checked"})`;
  return `Ghosts${doubt}: where ${other.source.name} differs`;
}

/** These come and go with the playhead, so they lie over the map, which must not change its size. */
export function MapNotices({ viewing }: { viewing: Viewing }) {
  const { film, focus, playhead } = viewing;
  const doubt = useComputed(() => doubtAt(viewing, playhead.tick.value)).value;
  const differs = useComputed(
    () => viewing.stretchAt(playhead.tick.value)?.status === "differs",
  ).value;
  const missing = useComputed(() => {
    const tick = playhead.tick.value;
    if (film.chunkAt(tick)) return film.places.size === 0 ? "Nothing has been drawn yet." : null;
    if (viewing.isComing(tick)) return "Replaying up to this tick…";
    return "The program does not get as far as this tick. Go back to see the map.";
  }).value;
  const away = useComputed(() => {
    const id = focus.following.value;
    const isAway = id !== null && film.chunkAt(playhead.tick.value) && !focus.followed.value;
    return isAway ? `${viewing.nameOf(id)} is not on the map at this tick` : null;
  }).value;

  return (
    <>
      {missing && <p class="map-empty">{missing}</p>}
      <div class="map-notices">
        {doubt && <p class={`pill clip ${differs ? viewing.differTone.value : "warn"}`}>{doubt}</p>}
        {away && <p class="pill clip">{away}</p>}
      </div>
    </>
  );
}

/** These hold for the whole run, and get rows of their own. */
export function MapFooter({ viewing: { film, playhead } }: { viewing: Viewing }) {
  const ghosts = useComputed(() => describeGhosts(playhead.tick.value)).value;
  const problem = film.problem.value;
  return (
    <>
      {ghosts && (
        <p class="map-footer clip" title={ghosts}>
          <span class="ghost-key" />
          {ghosts}
        </p>
      )}
      {problem && (
        <details class="map-footer warn">
          <summary>
            {problem.note ?? `draw() raised at tick ${number(problem.tick)}`}; the verdict is not
            affected
          </summary>
          <Traceback text={problem.traceback} />
        </details>
      )}
    </>
  );
}
