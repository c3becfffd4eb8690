import { signal } from "@preact/signals";
import { HostProblem, OwnerApi, WrongKey } from "../../owner/api";
import { keyKeptFor } from "../../owner/key";
import type { Health } from "../../python/messages";
import { dismiss, showSuccess } from "./notices";
import type { WorldEditor } from "./world-editor";

const NO_KEY =
  "This tab does not have the owner's key; open the owner's page, and come back by its link.";

/** Why the host has not taken a revision, where the owner can do something about it. */
interface Conflict {
  cause: "newer revision" | "running take";
  text: string;
}

/** The room of the host that serves this studio. */
export class HostedRoom {
  readonly address = new URL("..", document.baseURI);
  readonly ownerPage = new URL("owner.html", this.address).href;
  /** The room's revision, when it was last asked for. */
  readonly live = signal<string | null>(null);
  readonly isApplying = signal(false);
  private readonly api = new OwnerApi(keyKeptFor(this.address) ?? "", this.address);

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

  async apply(editor: WorldEditor): Promise<Conflict | undefined> {
    dismiss();
    this.isApplying.value = true;
    const conflict = await editor.enqueue(() => this.send(editor));
    this.isApplying.value = false;
    return conflict;
  }

  private async send(editor: WorldEditor): Promise<Conflict | undefined> {
    const { text, base } = editor.draft.value;
    try {
      const { revision } = await this.api.apply(text, base ?? "");
      this.live.value = revision;
      await editor.keep({ base: revision, safeRevision: revision });
      showSuccess("Applied. The room goes on with this revision.");
    } catch (error) {
      if (!(error instanceof HostProblem) || error.status !== 409) return explainKey(error);
      const isOurs = [base, editor.saved.value.revision].includes(await this.liveRevision());
      return { cause: isOurs ? "running take" : "newer revision", text: error.message };
    }
  }
}

function explainKey(error: unknown): never {
  throw error instanceof WrongKey ? new HostProblem(NO_KEY) : error;
}
