// Programs that the user adds by hand. Nothing is run before `install`.
import { signal } from "@preact/signals";
import { Stopped, takeWorker, warmUp } from "../python/client";
import type { NamedBlob } from "../python/protocol";
import { addedPrograms, verifyAgain } from "./shelf";

const MOST_MEBIBYTES = 256;

export function isProgramFile({ name }: { name: string }): boolean {
  return /\.(py|whl)$/.test(name);
}

/** The dialog is open while this is not null. */
export const chosenFiles = signal<File[] | null>(null);

/** Adds the files and verifies again. Gives what went wrong, or null. */
export async function install(files: File[]): Promise<string | null> {
  if (!files.some(isProgramFile)) return "Choose a .py file or a wheel, which ends in .whl.";
  if (files.reduce((total, file) => total + file.size, 0) > MOST_MEBIBYTES * 2 ** 20) {
    return `These files hold more than ${MOST_MEBIBYTES} MiB; use tickreel studio --native.`;
  }
  let copies: NamedBlob[];
  try {
    copies = await Promise.all(files.map(copyOf));
  } catch {
    return "A file cannot be read, or has changed since it was chosen; choose it again.";
  }
  const problem = await tryWheels(copies);
  if (problem) return problem;
  // The same files once more are a new version of them.
  const others = addedPrograms.value.filter((group) => namesOf(group) !== namesOf(copies));
  addedPrograms.value = [...others, copies];
  verifyAgain();
  return null;
}

export function remove(group: NamedBlob[]): void {
  addedPrograms.value = addedPrograms.value.filter((each) => each !== group);
  verifyAgain();
}

export function namesOf(files: { name: string }[]): string {
  return files
    .map(({ name }) => name)
    .toSorted()
    .join(", ");
}

async function copyOf(file: File): Promise<NamedBlob> {
  return { name: file.name, blob: new Blob([await file.arrayBuffer()]) };
}

/** A wheel that does not install would stop every later verification. */
async function tryWheels(files: NamedBlob[]): Promise<string | null> {
  if (!files.some(({ name }) => name.endsWith(".whl"))) return null;
  const worker = takeWorker();
  try {
    await worker.tryToInstall(files);
    return null;
  } catch (error) {
    if (!(error instanceof Stopped)) throw error;
    return `The wheel does not install (${error.message}). The page takes pure-Python wheels and those built for Pyodide; for others, use tickreel studio --native.`;
  } finally {
    worker.end();
    warmUp();
  }
}
