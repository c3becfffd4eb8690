import { batch, signal } from "@preact/signals";
import type { KeptHistory } from "./unsaved-forms";

const MOST_UNDO = 200;
// Changes of one thing that follow each other this closely are undone together.
const RUN_MS = 1000;

/** The earlier and the undone states of something, the nearest last. */
export class UndoStack<State> {
  readonly done = signal<State[]>([]);
  readonly undone = signal<State[]>([]);
  private run = { subject: "", until: 0 };

  constructor(private readonly kept: KeptHistory<[done: State[], undone: State[]]>) {
    [this.done.value, this.undone.value] = kept.read() ?? [[], []];
  }

  /** Call it before a change. `subject` names what changes, if it may do so many times in a row. */
  record(current: State, subject = ""): void {
    const goesOn = subject !== "" && subject === this.run.subject && Date.now() < this.run.until;
    this.run = { subject, until: Date.now() + RUN_MS };
    if (!goesOn) this.set([...this.done.value, current].slice(-MOST_UNDO), []);
  }

  /** Gives the state to go to, if there is one. */
  step(direction: "undo" | "redo", current: State): State | undefined {
    const [done, undone] = [this.done.value, this.undone.value];
    const state = (direction === "undo" ? done : undone).at(-1);
    if (state === undefined) return;
    if (direction === "undo") this.reset(done.slice(0, -1), [...undone, current]);
    else this.reset([...done, current], undone.slice(0, -1));
    return state;
  }

  reset(done: State[] = [], undone: State[] = []): void {
    this.run = { subject: "", until: 0 };
    this.set(done, undone);
  }

  private set(done: State[], undone: State[]): void {
    this.kept.write([done, undone]);
    batch(() => {
      this.done.value = done;
      this.undone.value = undone;
    });
  }
}
