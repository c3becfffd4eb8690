// Programs that the user adds by hand. Nothing is run before `install`.
import { batch, signal } from "@preact/signals";
import { type PythonWorker, Stopped, takeWorker, warmUp } from "../python/client";
import type { NamedBlob } from "../python/protocol";
import { addedPrograms, session, verifyAgain } from "./open-reel";

const MOST_MEBIBYTES = 256;

export function isProgramFile({ name }: { name: string }): boolean {
  return /\.(py|whl)$/.test(name);
}

/** The dialog is open while this is not null. */
export const chosenFiles = signal<File[] | null>(null);
/** The names of the added files that were dropped because the watched program was saved. */
export const droppedBySave = signal<string | null>(null);

/** Adds the files and verifies again. Gives what the user must be told, or null. */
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
  const worker = session.value || copies.some(isWheel) ? takeWorker() : null;
  warmUp(); // for the verification
  try {
    const problem = worker && (await tryWheels(worker, copies));
    if (problem) return problem;
    const missing = worker && (await missingProgramIn(worker, copies));
    if (missing && !copies.some(isWheel)) return `${missing}, so nothing was added.`;
    add(copies);
    return missing && `${missing}; it was added for other programs to import.`;
  } finally {
    worker?.end();
  }
}

export function remove(...groups: NamedBlob[][]): void {
  addedPrograms.value = addedPrograms.value.filter((each) => !groups.includes(each));
  verifyAgain();
}

/** All go, since even a wheel without a program may hold a copy of a module that was saved. */
export function dropAddedPrograms(): void {
  const files = addedPrograms.value.flat();
  batch(() => {
    droppedBySave.value = namesOf(files) || null;
    addedPrograms.value = [];
  });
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

function isWheel({ name }: NamedBlob): boolean {
  return name.endsWith(".whl");
}

function add(files: NamedBlob[]): void {
  // The same files once more are a new version of them.
  const others = addedPrograms.value.filter((group) => namesOf(group) !== namesOf(files));
  batch(() => {
    addedPrograms.value = [...others, files];
    droppedBySave.value = null;
    verifyAgain();
  });
}

/** A wheel that does not install would stop every later verification. */
async function tryWheels(worker: PythonWorker, files: NamedBlob[]): Promise<string | null> {
  if (!files.some(isWheel)) return null;
  try {
    await worker.tryToInstall(files);
    return null;
  } catch (error) {
    if (!(error instanceof Stopped)) throw error;
    return `The wheel does not install (${error.message}). The page takes pure-Python wheels and those built for Pyodide; for others, use tickreel studio --native.`;
  }
}

/** Begins to verify the open reel with these files alone, and says if they lack its program. */
async function missingProgramIn(worker: PythonWorker, files: NamedBlob[]): Promise<string | null> {
  const source = session.value?.source;
  if (!source) return null;
  let [program, isMissing] = ["", false];
  try {
    await worker.open({ ...source, added: [files], onlyAdded: true, anyRevision: true });
    await worker.stream({ kind: "ask-verdict" }, (message) => {
      if (message.kind === "outline") program = message.program;
      if (message.kind === "program-status") worker.end();
      if (message.kind === "conclusion") isMissing = message.program_missing;
    });
  } catch (error) {
    if (!(error instanceof Stopped)) throw error; // the verification tells of any other trouble
  }
  return isMissing
    ? `${source.name} needs a program called “${program}”. There is none in ${namesOf(files)}`
    : null;
}
