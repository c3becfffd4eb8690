import { signal } from "@preact/signals";
import { warmUp } from "../python/client";
import type { ReelSource } from "../python/protocol";
import { Verification } from "./verification";
import { Viewing } from "./viewing";

// A file up to this size is copied, so that recording over it does not break the open page.
const COPIED_BYTES = 64 * 2 ** 20;

/** One chosen file, from its verification to its closing. */
export class Session {
  readonly viewing = signal<Viewing | null>(null);
  readonly verification: Verification;

  constructor(readonly source: ReelSource) {
    this.verification = new Verification(source, {
      onOutline: (outline) => {
        this.viewing.value = new Viewing(outline, this.verification, source);
      },
      onChunk: (loaded) => {
        const viewing = this.viewing.value;
        viewing?.film.add(loaded, viewing.playhead.tick.value);
      },
      onFirstState: (state) => {
        const shown = this.viewing.value?.inspector.state;
        if (shown) shown.value ??= state;
      },
      onEnd: () => this.viewing.value?.film.announce(),
    });
  }

  close(): void {
    this.verification.cancel();
    this.viewing.value?.close();
  }
}

export const session = signal<Session | null>(null);
/** The name of a file that is being fetched or copied. */
export const loading = signal<string | null>(null);
/** Something that went wrong outside a verification. */
export const complaint = signal<string | null>(null);
let choices = 0;

export function openSource(source: ReelSource): void {
  goHome();
  session.value = new Session(source);
}

export function goHome(): void {
  choices++;
  session.value?.close();
  session.value = loading.value = complaint.value = null;
  warmUp();
}

export function openFile(file: File): Promise<void> {
  const read = async () => (file.size > COPIED_BYTES ? file : new Blob([await file.arrayBuffer()]));
  return load(file.name, read, "check that it is still there and choose it again");
}

export function openUrl(address: string): Promise<void> {
  const url = URL.parse(address, document.baseURI);
  const download = async () => {
    if (url?.origin !== location.origin) throw new Error("it is not on this site");
    const response = await fetch(url, { cache: "no-cache" });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    return response.blob();
  };
  return load(fileNameIn(url), download, "get the file and open it from this device");
}

function fileNameIn(url: URL | null): string {
  const last = url?.pathname.split("/").at(-1) ?? "";
  const decoded = new URLSearchParams(`name=${last.replaceAll(/[+&]/g, encodeURIComponent)}`);
  return decoded.get("name")?.replaceAll("/", "_") || "recording.reel";
}

async function load(name: string, read: () => Promise<Blob>, advice: string): Promise<void> {
  goHome();
  const choice = choices;
  loading.value = name;
  try {
    const blob = await read();
    if (choice === choices) openSource({ name, blob, anyRevision: false });
  } catch (error) {
    if (choice !== choices) return;
    loading.value = null;
    const cause = (error as Error).message.replace(/\.$/, "");
    complaint.value = `${name} cannot be read (${cause}); ${advice}.`;
  }
}
