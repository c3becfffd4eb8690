import { computed } from "@preact/signals";
import { wordColors } from "../film/colors";
import type { Episode } from "../film/episode";
import type { CallView, Moment, SpanBar } from "../python/messages";
import { describeEpisode, EpisodeStart } from "../session/episodes";
import { comparison } from "../session/open-reel";
import type { Viewing } from "../session/viewing";
import type { Watch } from "../session/watch";
import { counted, number } from "../ui/format";
import { theme } from "../ui/theme";
import { Markers } from "./markers";

export const LANE_HEIGHT = 18;
const JOB_ROWS = 5;
const MOST_SPAN_LANES = 48;
const MOST_KEY_LANES = 4;

export interface JobBar {
  job: CallView;
  last: number;
  row: number;
  text: string;
}

export type Lane = { label: string } & (
  | { kind: "markers"; noun: string; markers: Markers }
  | { kind: "jobs"; noun: string; markers: Markers; bars: JobBar[] }
  | { kind: "episodes"; noun: string; markers: Markers; episodes: Episode[] }
  | { kind: "spans"; actor: string | null; bars: SpanBar[] }
  | { kind: "curve"; watch: Watch }
);

export function heightOf(lane: Lane): number {
  return lane.kind === "curve" && !lane.watch.request.as_truth ? 2 * LANE_HEIGHT : LANE_HEIGHT;
}

export function lanesOf(viewing: Viewing) {
  // The outer signal makes the outline's lanes anew when a running recording adds to it.
  const lanes = computed(() => lanesOfOutline(viewing));
  return computed(() => lanes.value.value);
}

function lanesOfOutline(viewing: Viewing) {
  const { outline, film, focus } = viewing;
  const inputs = outline.inputs.map(([first, last, count, text]) => ({ first, last, count, text }));
  const checkpoints = outline.checkpoints.map(({ tick, stored }) =>
    single(tick, stored ? "Checkpoint with its state" : "Checkpoint, as a hash only"),
  );
  const inputLane = markerLane("Inputs", "input", new Markers(inputs));
  const keyLanes = keyLanesOf(viewing);
  const jobLanes = [jobLaneOf(viewing, "job", "Jobs"), jobLaneOf(viewing, "call", "Calls")];
  const noteLane = markerLane("Notes", "note", momentMarkers(outline.notes));
  const checkpointLane = markerLane("Checkpoints", "checkpoint", new Markers(checkpoints));
  const markLane = computed(() => markerLane("Marks", "mark", momentMarkers(film.marks())));
  const episodeLane = computed(() => episodeLaneOf(viewing.episodes.all.value));
  const spanLanes = computed(() => spanLanesOf(viewing));

  return computed(() => {
    const spans = spanLanes.value;
    const selected = spans.length > MOST_SPAN_LANES ? focus.actor.value : undefined;
    const shown = spans.filter((lane, index) => index < MOST_SPAN_LANES || lane.actor === selected);
    const own = [inputLane, ...keyLanes, ...jobLanes, markLane.value, noteLane];
    // An app cannot start from a checkpoint, and its screen needs the room.
    if (!viewing.screen) own.push(checkpointLane);
    const lanes = [
      ...comparisonLanes(),
      episodeLane.value,
      ...curveLanes(viewing),
      ...own,
      ...shown,
    ];
    return lanes.filter((lane) => !("markers" in lane) || lane.markers.runs.length > 0);
  });
}

/** Without a map, a screen, calls or a transcript, the curves are the main view instead. */
function curveLanes({ hasMainView, curves }: Viewing): Lane[] {
  if (!hasMainView.value) return [];
  return curves.value.map((watch) => ({ kind: "curve", label: watch.request.label, watch }));
}

/** When the keys and buttons that were pressed most often are down. */
function keyLanesOf({ controls }: Viewing): Lane[] {
  const colorOfWord = wordColors();
  return (controls?.byName ?? []).slice(0, MOST_KEY_LANES).map((holds) => {
    const label = holds[0]?.[0] ?? "";
    const look = { lane: label, actor: null, state: label, color: colorOfWord(label) };
    const bars = holds.map(([, first, last]) => ({ ...look, first, last }));
    return { kind: "spans", label, actor: null, bars };
  });
}

function comparisonLanes(): Lane[] {
  const tick = comparison.value?.view.value?.differs_at ?? null;
  if (tick === null) return [];
  const marker = single(tick, "The two reels part here", theme.value.bad);
  return [markerLane("Comparison", "difference", new Markers([marker]))];
}

function markerLane(label: string, noun: string, markers: Markers): Lane {
  return { kind: "markers", label, noun, markers };
}

function single(tick: number, text: string, color?: string) {
  return { first: tick, last: tick, count: 1, text, color };
}

function momentMarkers(moments: Moment[]): Markers {
  const colorOfWord = wordColors();
  return new Markers(
    moments.map(({ tick, kind, text }) => single(tick, `${kind}: ${text}`, colorOfWord(kind))),
  );
}

function episodeLaneOf(episodes: Episode[]): Lane {
  const starts = episodes.map((episode) => new EpisodeStart(episode, episodeTitle));
  return {
    kind: "episodes",
    label: "Episodes",
    noun: "episode",
    markers: new Markers(starts),
    episodes,
  };
}

export function episodeTitle(episode: Episode): string {
  return `Episode ${number(episode.number)} · ${describeEpisode(episode)}`;
}

function jobLaneOf({ outline }: Viewing, kind: CallView["kind"], label: string): Lane {
  const freeFrom = new Array<number>(JOB_ROWS).fill(-Infinity);
  const jobs = outline.calls.entries.filter((job) => job.kind === kind);
  const bars = jobs.map((job) => {
    const last = job.ended ?? outline.last_tick;
    const free = freeFrom.findIndex((tick) => tick < job.asked);
    const row = free >= 0 ? free : freeFrom.indexOf(Math.min(...freeFrom));
    freeFrom[row] = last;
    const lasted =
      job.ended === null || last === job.asked ? "" : ` after ${counted(last - job.asked, "tick")}`;
    const text = `${job.model ?? job.name} #${number(job.id)}: ${job.outcome.replace("_", " ")}${lasted}`;
    return { job, last, row, text };
  });
  const markers = new Markers(bars.map((bar) => single(bar.job.asked, bar.text)));
  return { kind: "jobs", label, noun: kind, markers, bars };
}

function spanLanesOf(viewing: Viewing) {
  const lanes = new Map<string, Extract<Lane, { kind: "spans" }>>();
  // There are few colours, so each name of a lane has them all to itself.
  const palettes = new Map<string, (word: string) => string>();
  for (const drawn of viewing.film.spans()) {
    const colorOfWord = palettes.get(drawn.lane) ?? wordColors();
    palettes.set(drawn.lane, colorOfWord);
    const bar = drawn.color ? drawn : { ...drawn, color: colorOfWord(drawn.state) };
    const { lane: name, actor } = bar;
    const key = actor === null ? `${name}\n` : `${name}\n\n${actor}`;
    let lane = lanes.get(key);
    if (!lane) {
      const label = actor === null ? name : `${viewing.nameOf(actor)} · ${name}`;
      lane = { kind: "spans", label, actor, bars: [] };
      lanes.set(key, lane);
    }
    // A state that lasts across chunks arrives as one bar in each.
    const before = lane.bars.at(-1);
    const goesOn =
      before?.last === bar.first - 1 && before.state === bar.state && before.color === bar.color;
    if (goesOn) lane.bars[lane.bars.length - 1] = { ...before, last: bar.last };
    else lane.bars.push(bar);
  }
  return [...lanes.values()];
}
