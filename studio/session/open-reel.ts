// The reel that the page has open, and the functions that open another.
import { batch, effect, signal } from "@preact/signals";
import { warmUp } from "../python/client";
import type { NamedBlob, ReelSource } from "../python/protocol";
import { Refused } from "../python/protocol";
import { fetchReel } from "../python/recordings";
import { forgetVerifier } from "../python/verifier";
import { causeOf } from "../ui/format";
import { Comparison } from "./comparison";
import { Series } from "./series";
import { Session } from "./session";
import type { Bookmark } from "./viewing";
import { beginVisit, visit } from "./visit";

// A file up to this size is copied, so that recording over it does not break the open page.
const COPIED_BYTES = 64 * 2 ** 20;
const WARM_UP_MS = 200;
const CHOOSE_AGAIN = "check that it is still there and choose it again";

/** How the address names a reel: as a sample, or by its path on this site. */
export type Origin = { sample: string } | { reel: string };

/** The reel on show, which may be a take of `series`. */
export const session = signal<Session | null>(null);
export const series = signal<Series | null>(null);
export const comparison = signal<Comparison | null>(null);
export const origin = signal<Origin | null>(null);
/** The files of each program that the user added. They last until the page is left. */
export const addedPrograms = signal<NamedBlob[][]>([]);
/** The name of a file that is being fetched or copied. */
export const loading = signal<string | null>(null);
/** Something that went wrong outside a verification. */
export const pageError = signal<string | null>(null);
let generation = 0;

effect(() => {
  if (session.value?.verification.following.mustStartAnew.value)
    queueMicrotask(() => verifyAgain());
});

export function goHome(): void {
  generation++;
  batch(() => {
    if (visit.value) visit.value.left = bookmark();
    close();
    visit.value = null;
    session.value = origin.value = loading.value = pageError.value = null;
  });
  // A reel that opens at once may need no new Python, whose start would slow it down.
  setTimeout(() => session.value || warmUp(), WARM_UP_MS);
}

export async function openFile(file: File, other?: File): Promise<void> {
  const isOpen = await load(file.name, () => copyOf(file), CHOOSE_AGAIN);
  if (isOpen && other) await compareWith(other);
}

export function openLinked(linked: Origin, start?: Bookmark): Promise<boolean> {
  const advice = "get the file and open it from this device";
  return load(fileNameIn(urlOf(linked)), () => download(linked), advice, start, linked);
}

export async function load(
  name: string,
  read: () => Promise<Blob>,
  advice: string,
  start?: Bookmark,
  linked: Origin | null = null,
): Promise<boolean> {
  batch(() => {
    goHome();
    loading.value = name;
    origin.value = linked;
    beginVisit(name, (left) => load(name, read, advice, left ?? start, linked));
  });
  const blob = await attempt(name, read, advice);
  if (blob) begin(sourceOf(name, blob), start);
  return blob !== null;
}

/** Verifies the open reel anew, and comes back to the same moment, watches and comparison. */
export function verifyAgain(changes: Partial<ReelSource> = {}): void {
  const [before, other] = [session.value, comparison.value?.other.source];
  if (!before) return;
  const whole = series.value?.whole.source;
  // To --native this is a new upload, since those of the takes may have pushed the old one out.
  const file = whole ? { ...whole, blob: whole.blob?.slice() ?? null } : before.source;
  const start = bookmark();
  forgetVerifier();
  batch(() => {
    close();
    pageError.value = null;
    const anew = { added: addedPrograms.value, local: undefined, staysInBrowser: false };
    begin({ ...file, ...anew, ...changes }, start, other);
  });
}

/** Shows another take of the open series, with the same panel, selection and watches. */
export function showTake(wanted: Bookmark): void {
  const [open, before] = [series.value, session.value];
  if (!open || !before || wanted.take === open.shown.value.number) return;
  const start = { ...before.bookmark(), tick: undefined, ...wanted };
  batch(() => {
    stopComparing();
    before.close();
    session.value = open.open(start);
  });
}

export function cancelVerifying(): void {
  series.value?.whole.verification.cancel();
  session.value?.verification.cancel();
}

export async function compareWith(file: File): Promise<void> {
  const blob = await attempt(file.name, () => copyOf(file), CHOOSE_AGAIN);
  if (!blob) return;
  compareSource({ name: file.name, blob });
  session.value?.viewing.value?.goTo({ tab: "Comparison" });
}

export function stopComparing(): void {
  comparison.value?.close();
  comparison.value = null;
}

export async function download(linked: Origin): Promise<Blob> {
  const url = urlOf(linked);
  if (url?.origin !== location.origin) throw new Error("it is not on this site");
  return fetchReel(url);
}

/** Python says whether the file is a series. If so, its session goes on behind that of a take. */
function begin(source: ReelSource, start: Bookmark = {}, other?: ReelSource): void {
  const file: Session = new Session(source, start, (view, unpacked) =>
    batch(() => {
      series.value = new Series(file, view, unpacked);
      session.value = series.value.open(start);
      if (other) compareSource(other);
    }),
  );
  session.value = file;
  file.fallback.find().then((local) => local && verifyAgain(local));
  if (other) compareSource(other);
  if (source.name.endsWith(".series")) warmUp(); // for its first take
}

function bookmark(): Bookmark | undefined {
  const shown = session.value?.bookmark();
  return shown && { take: series.value?.shown.value.number, ...shown };
}

function close(): void {
  stopComparing();
  session.value?.close();
  series.value?.whole.close();
  series.value = null;
}

function compareSource({ name, blob }: Pick<ReelSource, "name" | "blob">): void {
  stopComparing();
  const current = session.value;
  if (current) comparison.value = new Comparison(current, { ...current.source, name, blob });
}

export function sourceOf(name: string, blob: Blob | null): ReelSource {
  return { name, blob, anyRevision: false, added: addedPrograms.value };
}

async function copyOf(file: File): Promise<Blob> {
  return file.size > COPIED_BYTES ? file : new Blob([await file.arrayBuffer()]);
}

function urlOf(linked: Origin): URL | null {
  if ("reel" in linked) return URL.parse(linked.reel, document.baseURI);
  const path = `${RUNTIME_FOLDERS.tickreel}${encodeURIComponent(linked.sample)}.reel`;
  return URL.parse(path, document.baseURI);
}

function fileNameIn(url: URL | null): string {
  const last = url?.pathname.split("/").at(-1) ?? "";
  const decoded = new URLSearchParams(`name=${last.replaceAll(/[+&]/g, encodeURIComponent)}`);
  return decoded.get("name")?.replaceAll("/", "_") || "recording.reel";
}

function explainFailure(name: string, error: Error, advice: string): string {
  if (error instanceof Refused) return `${name} cannot be opened. ${error.message}`;
  return `${name} cannot be read (${causeOf(error)}); ${advice}.`;
}

/** Null if the reading failed, or if the user has opened something else meanwhile. */
async function attempt(name: string, read: () => Promise<Blob>, advice: string) {
  const started = generation;
  try {
    const blob = await read();
    return started === generation ? blob : null;
  } catch (error) {
    if (started === generation) pageError.value = explainFailure(name, error as Error, advice);
    return null;
  } finally {
    if (started === generation) loading.value = null;
  }
}
