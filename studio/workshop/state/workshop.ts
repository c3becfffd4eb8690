import { signal } from "@preact/signals";
import type { Playtest } from "../play/playtest";
import { Counter, Refused } from "./client";
import { type Draft, Drawer } from "./draft-store";
import { Hosting } from "./hosted-room";
import { complain, dismiss, report } from "./notices";
import { Bench } from "./world-editor";

export type WorldSource = { sample: string } | { file: Blob; isLive?: boolean };

/** It lasts as long as the page, so that a look at a reel keeps what can be undone. */
export class Workshop {
  readonly counter = new Counter();
  readonly drawer: Drawer;
  readonly hosting: Hosting | null;
  readonly bench = signal<Bench | null>(null);
  readonly playtest = signal<Playtest | null>(null);
  readonly isOpening = signal(true);
  /** A kept draft that Python now refuses. It can still be downloaded. */
  readonly stranded = signal<File | null>(null);

  constructor(isHosted: boolean) {
    this.drawer = new Drawer(isHosted ? "hosted" : "local");
    this.hosting = isHosted ? new Hosting() : null;
    this.whileOpening(() => this.resume());
  }

  open(source: WorldSource): Promise<void> {
    return this.whileOpening(() => this.replace(source));
  }

  openLive(): Promise<void> {
    return this.whileOpening(() => this.replaceWithLive());
  }

  private async whileOpening(task: () => Promise<void>): Promise<void> {
    dismiss();
    this.isOpening.value = true;
    await task().catch(report);
    this.isOpening.value = false;
  }

  private async resume(): Promise<void> {
    await this.drawer.claim();
    const draft = await this.drawer.read("draft");
    if (draft) await this.restore(draft);
    if (!this.hosting || this.stranded.value) return;
    const live = await this.hosting.liveRevision();
    const bench = this.bench.value;
    // A draft that holds nothing of its own follows the room.
    const isSpare = bench?.saved.value.revision === draft?.base && !bench?.unsaved.value.length;
    if (!bench || (isSpare && draft?.base !== live)) await this.replaceWithLive();
  }

  private async restore(draft: Draft): Promise<void> {
    const file = new File([draft.text], "draft.json");
    try {
      const answer = await this.counter.ask({ kind: "open-world" }, file);
      const { counter, drawer } = this;
      const bench = new Bench(
        counter,
        drawer,
        answer.get("form-choices"),
        answer.get("saved-world"),
        draft,
      );
      bench.edits.value = (await drawer.read("edits")) ?? new Map();
      await bench.pick((await drawer.read("picked")) ?? null);
      this.bench.value = bench;
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      this.stranded.value = file;
      complain(error.message);
    }
  }

  private async replaceWithLive(): Promise<void> {
    if (this.hosting) await this.replace({ file: await this.hosting.liveWorld(), isLive: true });
  }

  private async replace(source: WorldSource): Promise<void> {
    const { counter, drawer, hosting } = this;
    const isLive = "file" in source && source.isLive;
    const earlier = this.bench.value?.draft.value.base;
    // Asked first, since nothing may fail once Python has the other world.
    const base = earlier ?? (hosting && !isLive ? await hosting.liveRevision() : null);
    const answer = await ("sample" in source
      ? counter.ask({ kind: "open-world", sample: source.sample })
      : counter.ask({ kind: "open-world" }, await copyOf(source.file)));
    const saved = answer.get("saved-world");
    const text = await (await counter.ask({ kind: "ask-world-file" })).file.text();
    const draft = { text, safeRevision: saved.revision, base: isLive ? saved.revision : base };
    if (hosting && isLive) hosting.live.value = saved.revision;
    await drawer.write({ draft, edits: new Map(), picked: null });
    const bench = new Bench(counter, drawer, answer.get("form-choices"), saved, draft);
    await bench.show();
    this.stranded.value = null;
    this.bench.value = bench;
  }
}

/** Read here, because a failure in the worker would end it. */
async function copyOf(file: Blob): Promise<Blob> {
  try {
    return new Blob([await file.arrayBuffer()]);
  } catch {
    throw new Refused("This file cannot be read; check that it is still there, and is no folder.");
  }
}
