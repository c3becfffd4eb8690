import { signal } from "@preact/signals";
import { createStore, get, setMany } from "idb-keyval";
import { type Forms, takeBackup, writeBackup } from "./exit-backup";

export interface Draft {
  /** The saved world's file. */
  text: string;
  /** A revision that exists elsewhere too: as a sample, in a file or on the host. */
  safeRevision: string;
  /** The revision of the host from which it descends. */
  base: string | null;
}

export interface Progress {
  reel: ArrayBuffer;
  tick: number;
}

interface Contents extends Forms {
  draft: Draft;
  [progress: `progress of ${string}`]: Progress;
}

const store = createStore("tickreel-workshop", "drawers");

/** The draft in IndexedDB. Each site has its own, and another for a hosted room. */
export class DraftStore {
  readonly name: string;
  /** The browser refuses its storage, or that is full. */
  readonly hasFailed = signal(false);
  readonly isElsewhere = signal(false);
  /** The writes under way, oldest first. */
  private readonly pending = new Set<Partial<Contents>>();

  constructor(purpose: "local" | "hosted") {
    this.name = `${purpose} ${new URL(".", document.baseURI).pathname}`;
    addEventListener("pagehide", () => {
      // Forms that come with a draft are those of another world, which may never be stored.
      const late = [...this.pending].filter(({ draft }) => !draft);
      if (late.length > 0) writeBackup(this.name, Object.assign({}, ...late));
    });
  }

  async claim(): Promise<void> {
    await this.lock();
    await this.write(takeBackup(this.name));
  }

  /** Waits until no other tab has this draft open, since two would overwrite each other's work. */
  private lock(): Promise<void> {
    // Only a secure context has locks.
    if (!navigator.locks) return Promise.resolve();
    const waiting = setTimeout(() => (this.isElsewhere.value = true), 1000);
    return new Promise((resolve) => {
      const goOn = () => {
        clearTimeout(waiting);
        this.isElsewhere.value = false;
        resolve();
      };
      const holdForGood = () => new Promise(goOn);
      navigator.locks.request(this.name, holdForGood).catch(goOn);
    });
  }

  async read<Key extends keyof Contents>(key: Key): Promise<Contents[Key] | undefined> {
    try {
      return await get([this.name, key], store);
    } catch {
      this.hasFailed.value = true;
    }
  }

  /** All or nothing. It says which. */
  async write(contents: Partial<Contents>): Promise<boolean> {
    const entries = Object.entries(contents);
    this.pending.add(contents);
    try {
      await setMany(
        entries.map(([key, value]) => [[this.name, key], value]),
        store,
      );
      return true;
    } catch {
      this.hasFailed.value = true;
      return false;
    } finally {
      this.pending.delete(contents);
    }
  }
}
