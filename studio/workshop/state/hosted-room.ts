import { signal } from "@preact/signals";
import { HostProblem, OwnerApi, UnconfirmedLosses, WrongKey } from "../../owner/api";
import { keyKeptFor } from "../../owner/key";
import { RoomPoller } from "../../owner/room-poller";
import type { Health, LossQuestion } from "../../python/messages";
import { dismiss, showSuccess } from "./notices";
import type { WorldEditor } from "./world-editor";

const NO_KEY =
  "This tab does not have the owner's key; open the owner's page, and come back by its link.";

/** Why the host has not taken a revision, where the owner can do something about it. */
type Conflict =
  | { cause: "newer revision" | "running take"; text: string }
  | { cause: "losses"; question: LossQuestion };

/** The room of the host that serves this studio. */
export class HostedRoom {
  readonly address = new URL("..", document.baseURI);
  readonly ownerPage = new URL("owner.html", this.address).href;
  /** The room's revision, when it was last asked for. */
  readonly live = signal<string | null>(null);
  readonly isApplying = signal(false);
  private readonly api = new OwnerApi(keyKeptFor(this.address) ?? "", this.address);
  private readonly poller = new RoomPoller(this.api, () => {});

  /** While the host does not answer, `live` may be out of date. */
  get isInReach(): boolean {
    return this.poller.outage.value === null;
  }

  /** Keeps `live` up to date, since others may apply too. Returns a function that stops it. */
  watch(): () => void {
    this.poller.room.value = null;
    const stopPolling = this.poller.watch();
    const unsubscribe = this.poller.room.subscribe((room) => {
      if (room) this.live.value = room.revision;
    });
    return () => {
      stopPolling();
      unsubscribe();
    };
  }

  async liveRevision(): Promise<string> {
    const { revision } = await this.api.room().catch(explainKey);
    this.live.value = revision;
    return revision;
  }

  liveWorld(): Promise<Blob> {
    return this.api.world().catch(explainKey);
  }

  /** Null if the object has no behavior in the room. */
  async health(id: string): Promise<Health | null> {
    await this.liveRevision();
    return this.api.health(id).catch((error) => {
      return error instanceof HostProblem && error.status === 404 ? null : explainKey(error);
    });
  }

  async apply(editor: WorldEditor, confirmation?: string): Promise<Conflict | undefined> {
    dismiss();
    this.isApplying.value = true;
    try {
      return await editor.enqueue(() => this.send(editor, confirmation));
    } finally {
      this.isApplying.value = false;
    }
  }

  private async send(editor: WorldEditor, confirmation?: string): Promise<Conflict | undefined> {
    const { text, base } = editor.draft.value;
    try {
      const { revision } = await this.api.apply(text, base ?? "", confirmation);
      this.live.value = revision;
      this.poller.refresh();
      await editor.keep({ base: revision, safeRevision: revision });
      showSuccess("Applied. The room goes on with this revision.");
    } catch (error) {
      if (error instanceof UnconfirmedLosses) return { cause: "losses", question: error.question };
      if (!(error instanceof HostProblem) || error.status !== 409) return explainKey(error);
      const isOurs = [base, editor.saved.value.revision].includes(await this.liveRevision());
      return { cause: isOurs ? "running take" : "newer revision", text: error.message };
    }
  }
}

function explainKey(error: unknown): never {
  throw error instanceof WrongKey ? new HostProblem(NO_KEY) : error;
}
