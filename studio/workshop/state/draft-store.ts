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
  /** It is new for each world that is opened. A draft of the first release has none. */
  id?: string;
  /** The undo history of `text`, which only Python reads. */
  history?: string;
}

/** Saved progress. That of the first release has only a reel and a tick. */
export interface Progress {
  reel: ArrayBuffer;
  tick: number;
  id?: string;
  /** The id of the draft that was played, and its revision at the time. */
  draft?: string;
  revision?: string;
  savedAt?: number;
}

interface Contents extends Forms {
  draft: Draft;
  /** The undo histories of forms, scripts and graphs. */
  histories: Map<string, unknown>;
  /** All the progress of the worlds that have one name, the latest first. */
  [saves: `saves of ${string}`]: Progress[];
  /** Written by the first release. It counts until the name has a list of saves. */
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

  writeOne<Key extends keyof Contents>(key: Key, value: Contents[Key]): Promise<boolean> {
    return this.write({ [key]: value } as Partial<Contents>);
  }

  /** Writes all of it or nothing, and says whether it was written. */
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
