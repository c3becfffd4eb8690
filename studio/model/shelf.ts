// What the page has open, and the ways to open something else.
import { batch, signal } from "@preact/signals";
import { warmUp } from "../python/client";
import type { NamedBlob, ReelSource } from "../python/protocol";
import { fetchFromSite } from "../python/server";
import { Comparison } from "./comparison";
import { Session } from "./session";
import type { Bookmark } from "./viewing";

// A file up to this size is copied, so that recording over it does not break the open page.
const COPIED_BYTES = 64 * 2 ** 20;
const CHOOSE_AGAIN = "check that it is still there and choose it again";

/** How the address names a reel: as a sample, or by its path on this site. */
export type Origin = { sample: string } | { reel: string };

export const session = signal<Session | null>(null);
export const comparison = signal<Comparison | null>(null);
export const origin = signal<Origin | null>(null);
/** The files of each program that the user added. They last until the page is left. */
export const addedPrograms = signal<NamedBlob[][]>([]);
/** The name of a file that is being fetched or copied. */
export const loading = signal<string | null>(null);
/** Something that went wrong outside a verification. */
export const complaint = signal<string | null>(null);
let choices = 0;

export function goHome(): void {
  choices++;
  batch(() => {
    stopComparing();
    session.value?.close();
    session.value = origin.value = loading.value = complaint.value = null;
  });
  warmUp();
}

export function openFolder(name: string): void {
  goHome();
  session.value = new Session(sourceOf(name, null));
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
  });
  const blob = await attempt(name, read, advice);
  if (blob) session.value = new Session(sourceOf(name, blob), start);
  return blob !== null;
}

/** Verifies the open reel anew, and comes back to the same moment, watches and comparison. */
export function verifyAgain(changes: Partial<ReelSource> = {}): void {
  const [before, other] = [session.value, comparison.value?.other.source];
  if (!before) return;
  const source = { ...before.source, added: addedPrograms.value, ...changes };
  const start = before.bookmark();
  batch(() => {
    stopComparing();
    before.close();
    complaint.value = null;
    session.value = new Session(source, start);
    if (other) compareSource(other);
  });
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
  return (await fetchFromSite(url)).blob();
}

function compareSource({ name, blob }: Pick<ReelSource, "name" | "blob">): void {
  stopComparing();
  const current = session.value;
  if (current) comparison.value = new Comparison(current, { ...current.source, name, blob });
}

function sourceOf(name: string, blob: Blob | null): ReelSource {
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

/** Null if the reading failed, or if the user has opened something else meanwhile. */
async function attempt(name: string, read: () => Promise<Blob>, advice: string) {
  const choice = choices;
  try {
    const blob = await read();
    return choice === choices ? blob : null;
  } catch (error) {
    const cause = (error as Error).message.replace(/\.$/, "");
    if (choice === choices) complaint.value = `${name} cannot be read (${cause}); ${advice}.`;
    return null;
  } finally {
    if (choice === choices) loading.value = null;
  }
}
