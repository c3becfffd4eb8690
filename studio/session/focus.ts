import { batch, computed, signal } from "@preact/signals";
import type { FigureId } from "../film/chunk";
import type { Film } from "../film/film";
import type { Playhead } from "./playhead";

export interface FocusState {
  place: string | null;
  selection: FigureId | null;
  following: string | null;
}

/** The selected figure, the followed actor, and the place that the map shows. */
export class Focus {
  readonly selection = signal<FigureId | null>(null);
  readonly following = signal<string | null>(null);
  readonly actor = computed(() => {
    const selection = this.selection.value;
    return selection?.role === "actor" ? selection.id : null;
  });
  readonly followed = computed(() => {
    const id = this.following.value;
    return id === null ? null : this.film.actorAt(id, this.playhead.tick.value);
  });
  readonly place = computed(() => {
    this.film.pictures.value;
    // While the followed actor is absent, the map stays where it was.
    const chosen = this.film.places.get(this.chosenPlace.value as string)?.id;
    this.shownPlace = this.followed.value?.look.place ?? chosen ?? this.shownPlace;
    return this.shownPlace ?? this.film.places.keys().next().value ?? null;
  });
  private readonly chosenPlace = signal<string | null>(null);
  private shownPlace: string | null = null;

  constructor(
    private readonly film: Film,
    private readonly playhead: Playhead,
  ) {}

  get focusState(): FocusState {
    const shown = this.place.value;
    const chosen = this.following.value === null ? this.chosenPlace.value : null;
    const place = chosen ?? (this.film.places.size > 1 ? shown : null);
    return { place, selection: this.selection.value, following: this.following.value };
  }

  /** It may name a place or an actor that the film has not reached. */
  set focusState({ place, selection, following }: FocusState) {
    batch(() => {
      this.chosenPlace.value = place;
      this.selection.value = selection;
      this.following.value = following;
    });
  }

  showPlace(id: string | null): void {
    batch(() => {
      this.chosenPlace.value = id;
      this.following.value = null;
    });
  }

  /** Selects an actor, and keeps the map on them if they are ever drawn. */
  follow(id: string): void {
    batch(() => {
      this.selection.value = { role: "actor", id };
      if (!this.film.actors.has(id)) return;
      this.following.value = id;
      this.chosenPlace.value = null;
    });
  }

  stopFollowing(): void {
    this.showPlace(this.place.value);
  }

  clear(): void {
    this.stopFollowing();
    this.selection.value = null;
  }
}
