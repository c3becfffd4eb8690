import { signal } from "@preact/signals";
import { HostProblem, OwnerApi, WrongKey } from "../../owner/api";
import { keyKeptFor } from "../../owner/key";
import type { Health } from "../../python/messages";
import { dismiss, tell } from "./notices";
import type { Bench } from "./world-editor";

const NO_KEY =
  "This tab does not have the owner's key; open the owner's page, and come back by its link.";

/** Why the host has not taken a revision, where the owner can do something about it. */
interface Obstacle {
  cause: "newer revision" | "running take";
  text: string;
}

/** The room of the host that serves this studio. */
export class Hosting {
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

  async apply(bench: Bench): Promise<Obstacle | undefined> {
    dismiss();
    this.isApplying.value = true;
    const obstacle = await bench.inTurn(() => this.send(bench));
    this.isApplying.value = false;
    return obstacle;
  }

  private async send(bench: Bench): Promise<Obstacle | undefined> {
    const { text, base } = bench.draft.value;
    try {
      const { revision } = await this.api.apply(text, base ?? "");
      this.live.value = revision;
      await bench.keep({ base: revision, safeRevision: revision });
      tell("Applied. The room goes on with this revision.");
    } catch (error) {
      if (!(error instanceof HostProblem) || error.status !== 409) return explainKey(error);
      const isOurs = [base, bench.saved.value.revision].includes(await this.liveRevision());
      return { cause: isOurs ? "running take" : "newer revision", text: error.message };
    }
  }
}

function explainKey(error: unknown): never {
  throw error instanceof WrongKey ? new HostProblem(NO_KEY) : error;
}
