import { signal } from "@preact/signals";
import { Refused } from "../../python/protocol";
import { randomId } from "../../ui/random-id";
import type { Playtest } from "../play/playtest";
import { WorkshopClient } from "./client";
import { type Draft, DraftStore } from "./draft-store";
import { hasWholeLists } from "./edits";
import { HostedRoom } from "./hosted-room";
import { dismiss, showError, showFailure } from "./notices";
import { WorldEditor } from "./world-editor";

export type WorldSource = { sample: string } | { file: Blob; isLive?: boolean };

/** The workshop's state. It lasts as long as the page, so undo survives a look at a reel. */
export class Workshop {
  readonly client = new WorkshopClient();
  readonly drafts: DraftStore;
  readonly hostedRoom: HostedRoom | null;
  readonly editor = signal<WorldEditor | null>(null);
  readonly playtest = signal<Playtest | null>(null);
  readonly isOpening = signal(true);
  /** A kept draft that Python now refuses. It can still be downloaded. */
  readonly unreadableDraft = signal<File | null>(null);

  constructor(isHosted: boolean) {
    this.drafts = new DraftStore(isHosted ? "hosted" : "local");
    this.hostedRoom = isHosted ? new HostedRoom() : null;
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
    await task().catch(showFailure);
    this.isOpening.value = false;
  }

  private async resume(): Promise<void> {
    await this.drafts.claim();
    const draft = await this.drafts.read("draft");
    if (draft) await this.restore(draft);
    if (!this.hostedRoom || this.unreadableDraft.value) return;
    const live = await this.hostedRoom.liveRevision();
    const editor = this.editor.value;
    // A draft that holds nothing of its own follows the room.
    const isSpare =
      editor?.saved.value.revision === draft?.base && !editor?.unfinished.value.length;
    if (!editor || (isSpare && draft?.base !== live)) await this.replaceWithLive();
  }

  private async restore(draft: Draft): Promise<void> {
    const file = new File([draft.text], "draft.json");
    try {
      const answer = await this.client.ask({ kind: "open-world", history: draft.history }, file);
      const { client, drafts } = this;
      const saved = answer.get("saved-world");
      const editor = new WorldEditor(client, drafts, answer.get("form-choices"), saved, draft);
      await editor.edits.restore();
      const picked = (await drafts.read("picked")) ?? null;
      // A whole list would untick whatever another form links from now on.
      for (const [id, edits] of editor.edits.all.value)
        if (hasWholeLists(edits)) await editor.pick(id);
      await editor.pick(picked);
      this.editor.value = editor;
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      this.unreadableDraft.value = file;
      showError(error.message);
    }
  }

  private async replaceWithLive(): Promise<void> {
    if (this.hostedRoom)
      await this.replace({ file: await this.hostedRoom.liveWorld(), isLive: true });
  }

  private async replace(source: WorldSource): Promise<void> {
    const { client, drafts, hostedRoom } = this;
    const isLive = "file" in source && source.isLive;
    const earlier = this.editor.value?.draft.value.base;
    // Asked first, since nothing may fail once Python has the other world.
    const base = earlier ?? (hostedRoom && !isLive ? await hostedRoom.liveRevision() : null);
    const answer = await ("sample" in source
      ? client.ask({ kind: "open-world", sample: source.sample })
      : client.ask({ kind: "open-world" }, await copyOf(source.file)));
    const saved = answer.get("saved-world");
    const text = await (await client.ask({ kind: "ask-world-file" })).file.text();
    const draft = {
      id: randomId(),
      text,
      safeRevision: saved.revision,
      base: isLive ? saved.revision : base,
    };
    if (hostedRoom && isLive) hostedRoom.live.value = saved.revision;
    this.editor.value?.edits.close();
    const forms = { edits: new Map(), setAside: new Map(), histories: new Map(), picked: null };
    await drafts.write({ draft, ...forms });
    const editor = new WorldEditor(client, drafts, answer.get("form-choices"), saved, draft);
    await editor.show();
    this.unreadableDraft.value = null;
    this.editor.value = editor;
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
