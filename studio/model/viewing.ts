import { batch, computed, effect, signal } from "@preact/signals";
import type { Outline } from "../python/messages";
import type { ReelSource } from "../python/protocol";
import { castOf } from "./cast";
import type { LoadedChunk } from "./chunk";
import { Clock } from "./clock";
import { Film } from "./film";
import { Focus } from "./focus";
import { Inspector } from "./inspector";
import { Moments } from "./moments";
import { Playhead } from "./playhead";
import { clamp } from "./search";
import type { Verification } from "./verification";

const TRAIL_SECONDS = 3;
const HEAD_START_MS = 900;

/** All that the panels share about a reel whose file has proved sound. */
export class Viewing {
  readonly clock;
  readonly film;
  readonly playhead;
  readonly cast;
  readonly focus;
  readonly moments;
  readonly inspector;
  readonly trailTicks;
  /** How the snapshot tree is searched and unfolded, which outlasts a change of tab. */
  readonly treeQuery = signal("");
  readonly treeShown = signal<Record<string, number>>({});
  readonly checkedUpTo = computed(
    () => this.outline.first_tick + this.verification.ticksChecked.value,
  );
  readonly divergedAt = computed(() => this.verification.conclusion.value?.diverged_at ?? null);
  /** For each chunk that the program could not finish, the last tick that it reached. */
  private readonly shortChunks = signal(new Map<number, number>());
  private readonly stopFetching;

  constructor(
    readonly outline: Outline,
    readonly verification: Verification,
    source: ReelSource,
  ) {
    const mustWait = () =>
      verification.draws.value === true && this.isComing(this.playhead.tick.value);
    this.clock = new Clock(outline);
    this.film = new Film(outline);
    this.playhead = new Playhead(outline.first_tick, outline.last_tick, this.clock, mustWait);
    this.cast = castOf(this.film, outline);
    this.focus = new Focus(this.film, this.playhead);
    this.moments = new Moments(outline, this.film, this.cast, this.playhead, this.focus);
    this.inspector = new Inspector(source, verification.headStart(HEAD_START_MS), (index, loaded) =>
      this.addFetched(index, loaded),
    );
    this.trailTicks = clamp(Math.round(outline.rate * TRAIL_SECONDS), 12, 180);
    this.stopFetching = effect(() => this.inspector.askChunk(this.wantedChunk()));
  }

  /** Whether the film for a tick is missing but can still be made. */
  isComing(tick: number): boolean {
    const reached = this.shortChunks.value.get(this.film.indexOf(tick)) ?? Infinity;
    return !this.film.chunkAt(tick) && tick <= reached;
  }

  nameOf(actor: string): string {
    return this.cast.value.get(actor)?.name ?? actor;
  }

  close(): void {
    this.stopFetching();
    this.playhead.pause();
    this.inspector.close();
  }

  private wantedChunk(): number | null {
    const { draws, verdict, filming } = this.verification;
    if (!draws.value) return null;
    const { tick, playing, first, last } = this.playhead;
    const ahead = playing.value ? this.outline.chunk_ticks : 0;
    for (const wanted of [tick.value, tick.value - this.trailTicks, tick.value + ahead]) {
      const index = this.film.indexOf(clamp(wanted, first, last));
      const isBeingFilmed = verdict.value === null && index === filming.value;
      if (!isBeingFilmed && this.isComing(clamp(wanted, first, last))) return index;
    }
    return null;
  }

  private addFetched(index: number, loaded: LoadedChunk | null): void {
    const reached = loaded?.chunk.last ?? -1;
    const isWhole = reached === this.outline.last_tick || this.film.indexOf(reached + 1) > index;
    batch(() => {
      if (!isWhole) this.shortChunks.value = new Map(this.shortChunks.value).set(index, reached);
      if (loaded) this.film.add(loaded, this.playhead.tick.peek());
    });
  }
}
