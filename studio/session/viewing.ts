import { batch, computed, effect, signal, untracked } from "@preact/signals";
import type { ConsoleHistory } from "../console/protocol";
import { actorsOf } from "../film/actors";
import type { LoadedChunk } from "../film/chunk";
import { Clock } from "../film/clock";
import { Film } from "../film/film";
import { clamp } from "../math/geometry";
import { lastUpTo } from "../math/search";
import type { Outline, OutlineGrowth, StretchView } from "../python/messages";
import type { ReelSource } from "../python/protocol";
import { ControlTrack } from "../screen/controls";
import { ScreenFilming } from "../screen/filming";
import { toneOf } from "../ui/verdicts";
import { Calls } from "./calls";
import { Episodes } from "./episodes";
import { FilmPlots } from "./film-plots";
import { FilmReplay } from "./film-replay";
import { Focus, type FocusState } from "./focus";
import { GrowingOutline } from "./growing-outline";
import { Inspector, type WantedChunk } from "./inspector";
import { Moments } from "./moments";
import { Playhead } from "./playhead";
import { statechartsOf } from "./statecharts";
import type { Verification } from "./verification";
import type { Watch } from "./watch";
import { type KeptWatch, Watches } from "./watches";

const TRAIL_SECONDS = 3;
const HEAD_START_MS = 900;

/** Where to come back to. A link can give `take`, `tick` and `focusState`, and never a watch. */
export interface Bookmark {
  take?: number;
  tick?: number;
  focusState?: FocusState;
  tab?: string | null;
  treeQuery?: string;
  treeShown?: Record<string, number>;
  watches?: KeptWatch[];
  consoleHistory?: ConsoleHistory;
}

/** All that the panels share about a reel whose file has proved sound. */
export class Viewing {
  readonly clock;
  readonly film;
  readonly filmReplay;
  readonly playhead;
  /** Of an app that has a screen. */
  readonly screen: ScreenFilming | null;
  readonly actorsById;
  readonly focus;
  readonly calls;
  readonly episodes;
  readonly moments;
  readonly inspector;
  readonly statecharts;
  readonly watches;
  readonly plots;
  readonly trailTicks;
  /** The watches, and then what the program plots. */
  readonly curves = computed((): Watch[] => [...this.watches.plotted, ...this.plots.all.value]);
  /** A program whose `draw` only plots gets no map. */
  readonly hasMap = computed((): boolean => {
    this.film.markers.value;
    const onlyPlots = this.film.places.size === 0 && this.plots.all.value.length > 0;
    return this.verification.draws.value === true && !onlyPlots;
  });
  /** An app's screen can be shown only once its program has loaded. */
  readonly hasScreen = computed(
    (): boolean => this.screen !== null && this.verification.draws.value !== null,
  );
  /** Whether a map, screen, calls or transcript is the main view. If not, curves or state are. */
  readonly hasMainView = computed(
    (): boolean =>
      this.hasMap.value ||
      this.hasScreen.value ||
      this.calls.list.leads ||
      this.verification.transcript.hasLines.value,
  );
  readonly tab = signal<string | null>(null);
  /** How the snapshot tree is searched and unfolded, which outlasts a change of tab. */
  readonly treeQuery = signal("");
  readonly treeShown = signal<Record<string, number>>({});
  consoleHistory: ConsoleHistory = { entries: [], draft: "" };
  readonly checkedUpTo = computed(
    () => this.outline.first_tick + this.verification.ticksChecked.value,
  );
  readonly divergedAt = computed(() => this.verification.conclusion.value?.diverged_at ?? null);
  readonly differTone = computed(() => toneOf("diverged", this.verification.conclusion.value));
  /** In order. A tick that is in none has not been checked. */
  readonly stretches = computed((): StretchView[] => {
    const { conclusion, following } = this.verification;
    const concluded = (conclusion.value ?? following.status.value)?.stretches ?? [];
    if (concluded.length > 0) return concluded.filter(({ status }) => status !== "unchecked");
    const [first, last] = [this.outline.first_tick, this.checkedUpTo.value];
    return [{ first, last, status: "matches", reason: null, fields: [] }];
  });
  readonly differing = computed(() =>
    this.stretches.value
      .filter(({ status }) => status === "differs")
      // A tick that raised may lie one past the last that has a state.
      .map((stretch) => ({ ...stretch, first: Math.min(stretch.first, this.outline.last_tick) })),
  );
  /** The first tick that the verifier matched, and a replay which drew the film did not. */
  readonly filmDiffersAt = computed((): number | null => this.firstMatched(this.film.mismatches()));
  /** For each chunk that the program could not finish, the last tick that it reached. */
  private readonly shortChunks = signal(new Map<number, number>());
  private readonly treesOnShow = signal(0);
  private readonly growing: GrowingOutline;
  private readonly track = computed(
    (): ControlTrack | null => this.outline.controls && new ControlTrack(this.outline.controls),
  );
  private readonly stopFollowing;
  private readonly stopFetching;
  private readonly stopAsking;

  constructor(
    outline: Outline,
    readonly verification: Verification,
    source: ReelSource,
    start: Bookmark,
  ) {
    const mustWait = (): boolean =>
      this.screen && this.hasScreen.value
        ? this.screen.isComing(this.playhead.tick.value)
        : verification.draws.value === true && this.isComing(this.playhead.tick.value);
    this.growing = new GrowingOutline(outline);
    this.clock = new Clock(outline);
    this.film = new Film(outline);
    this.playhead = new Playhead(outline.first_tick, outline.last_tick, this.clock, mustWait);
    this.screen = outline.controls && new ScreenFilming(source, this.playhead);
    this.actorsById = actorsOf(this.film, this.growing.current);
    this.focus = new Focus(this.film, this.playhead);
    this.calls = new Calls(this.growing.current, this.focus.actor);
    this.episodes = new Episodes(this.film, this.playhead);
    this.moments = new Moments(
      this.growing.current,
      this.film,
      this.episodes,
      this.actorsById,
      this.playhead,
      this.focus,
    );
    const secondWorker = verification.takeSecondWorker();
    this.inspector = new Inspector(
      source,
      verification.endedOrAfter(secondWorker ? 0 : HEAD_START_MS),
      {
        onPart: (loaded) => this.addChunk(loaded),
        onEnd: (index, loaded) => this.addFetched(index, loaded),
      },
      this.film,
      secondWorker,
    );
    this.filmReplay = new FilmReplay(
      source,
      verification,
      (loaded) => this.addChunk(loaded),
      () => this.film.announce(),
    );
    this.statecharts = statechartsOf(this.inspector, this.focus.actor);
    this.trailTicks = clamp(Math.round(outline.rate * TRAIL_SECONDS), 12, 180);
    this.watches = new Watches(source, verification);
    this.plots = new FilmPlots(this.film, this.episodes);
    this.stopFollowing = effect(() => this.followReplay());
    if (verification.following.isLive.peek()) this.playhead.stick();
    this.goTo(start);
    this.stopFetching = effect(() => this.inspector.askChunk(this.wantedChunk()));
    this.stopAsking = effect(() => this.askState());
  }

  /** Reading it subscribes to the reel's growth. */
  get outline(): Outline {
    return this.growing.current.value;
  }

  get controls(): ControlTrack | null {
    return this.track.value;
  }

  addChunk(loaded: LoadedChunk): void {
    this.film.add(loaded, this.playhead.tick.peek());
  }

  grow(growth: OutlineGrowth): void {
    batch(() => {
      this.growing.add(growth);
      this.playhead.grow(growth.outline.last_tick);
      this.screen?.grow(growth.outline.last_tick);
    });
  }

  /** Shows at once the growth and the markers that were waiting for their next update. */
  announce(): void {
    this.growing.announce();
    this.film.announce();
  }

  bookmark(): Bookmark {
    return {
      tick: this.playhead.sticks.value ? undefined : this.playhead.tick.value,
      focusState: this.focus.focusState,
      tab: this.tab.value,
      treeQuery: this.treeQuery.value,
      treeShown: this.treeShown.value,
      watches: this.watches.kept(),
      consoleHistory: this.consoleHistory,
    };
  }

  goTo({ tick, focusState, tab, treeQuery, treeShown, watches, consoleHistory }: Bookmark): void {
    if (tick !== undefined) this.playhead.stopAt(tick);
    if (focusState) this.focus.focusState = focusState;
    if (tab) this.tab.value = tab;
    if (treeQuery) this.treeQuery.value = treeQuery;
    if (treeShown) this.treeShown.value = treeShown;
    if (watches) this.watches.restore(watches);
    if (consoleHistory) this.consoleHistory = consoleHistory;
  }

  stretchAt(tick: number): StretchView | null {
    const stretches = this.stretches.value;
    const stretch = stretches[lastUpTo(stretches, ({ first }) => first, tick)];
    return stretch && tick <= stretch.last ? stretch : null;
  }

  /** Whether a tick's picture comes from a replay that went another way than the verifier's. */
  isOfOtherRun(tick: number): boolean {
    return this.firstMatched(this.film.chunkAt(tick)?.chunk.mismatches ?? []) !== null;
  }

  /** Whether the film for a tick is missing but can still be made. */
  isComing(tick: number): boolean {
    const reached = this.shortChunks.value.get(this.film.indexOf(tick)) ?? Infinity;
    return !this.film.chunkAt(tick) && tick <= reached;
  }

  nameOf(actor: string): string {
    return this.actorsById.value.get(actor)?.name ?? this.film.thingNames.get(actor) ?? actor;
  }

  /** Has the state follow the playhead, until the function that it returns is called. */
  showTree(): () => void {
    this.treesOnShow.value++;
    return () => this.treesOnShow.value--;
  }

  close(): void {
    this.stopFollowing();
    this.growing.close();
    this.stopAsking();
    this.stopFetching();
    this.playhead.pause();
    this.filmReplay.close();
    this.film.close();
    this.screen?.close();
    this.inspector.close();
    this.watches.close();
    this.plots.close();
  }

  private firstMatched(ticks: number[]): number | null {
    return ticks.find((tick) => this.stretchAt(tick)?.status === "matches") ?? null;
  }

  private followReplay(): void {
    const { following, verdict } = this.verification;
    const [status, { playhead }] = [following.status.value, this];
    if (!status) return;
    this.clock.extend(this.outline.paces);
    const { first, last, filmed } = following.pictured.value;
    const newest = last < filmed ? last : Math.max(status.reached, filmed);
    playhead.newest = verdict.value === null ? newest : null;
    playhead.glidesFrom = first;
    if (playhead.newest === null && playhead.sticks.peek())
      untracked(() => playhead.stopAt(playhead.last));
  }

  /** A selected actor is asked about under any tab, since the answer says if it has a chart. */
  private askState(): void {
    const [actor, selection] = [this.focus.actor.value, this.focus.selection.value];
    const isRunnable = this.verification.draws.value !== null;
    if (this.treesOnShow.value === 0 && !(actor !== null && isRunnable)) return;
    this.inspector.askState({
      tick: this.playhead.tick.value,
      shown: this.treeShown.value,
      query: this.treeQuery.value,
      actor,
      thing: selection?.role === "thing" ? selection.id : null,
    });
  }

  private wantedChunk(): WantedChunk | null {
    const { draws, verdict, filming, hasStoppedDrawing } = this.verification;
    if (!draws.value) return null;
    const { tick, playing, first, last } = this.playhead;
    const ahead = playing.value && !this.playhead.sticks.value ? this.outline.chunk_ticks : 0;
    const behind = this.film.actors.size > 0 ? this.trailTicks : 0;
    const isDrawing = verdict.value === null && !hasStoppedDrawing.value;
    for (const wanted of [tick.value, tick.value - behind, tick.value + ahead]) {
      const index = this.film.indexOf(clamp(wanted, first, last));
      const isBeingFilmed = isDrawing && index === filming.value;
      if (isBeingFilmed || !this.isComing(clamp(wanted, first, last))) continue;
      return { index, awaited: wanted === tick.value ? wanted : null };
    }
    return null;
  }

  private addFetched(index: number, loaded: LoadedChunk | null): void {
    const reached = loaded?.chunk.last ?? -1;
    const isWhole = reached >= this.playhead.last || this.film.indexOf(reached + 1) > index;
    batch(() => {
      if (!isWhole) this.shortChunks.value = new Map(this.shortChunks.value).set(index, reached);
      if (loaded) this.addChunk(loaded);
    });
  }
}
