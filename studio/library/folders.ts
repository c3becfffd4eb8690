// Finds the reels in a folder that was dropped or chosen.
import type { UnzipFileInfo } from "fflate";
import { pageError } from "../session/open-reel";
import { causeOf } from "../ui/format";
import type { LibraryFile } from "./entry";
import { openFiles } from "./open-library";

const MOST_ZIP_BYTES = 256 * 2 ** 20;
const SERIES_MANIFEST = "series.json";

export function isReelName(name: string): boolean {
  return /\.(reel|series)(\.(gz|zip))?$/i.test(name);
}

export async function openChosenFolder(files: File[]): Promise<void> {
  const found = files.map((file) => {
    const steps = file.webkitRelativePath.split("/").slice(1);
    return steps.some(isIgnored) ? [] : reelsIn(file, steps.join("/"));
  });
  const title = files[0]?.webkitRelativePath.split("/")[0] || "The folder";
  openFiles(title, (await Promise.all(found)).flat());
}

/** Says whether it was a zip file of several reels, which is shown like a folder. */
export async function openZippedFolder(file: File): Promise<boolean> {
  const members = await zippedReels(file);
  if (members.length > 1) openFiles(file.name, members);
  return members.length > 1;
}

/** `entries` are what was dropped: folders, and perhaps files beside them. */
export async function openDroppedFolders(entries: FileSystemEntry[]): Promise<void> {
  const only = entries.length === 1 ? (entries[0] as FileSystemDirectoryEntry) : null;
  try {
    const found = await reelsAmong(only ? await entriesOf(only) : entries, "");
    openFiles(only?.name ?? "Dropped files", found);
  } catch (error) {
    pageError.value = `The folder cannot be read (${causeOf(error)}); use Choose a folder instead.`;
  }
}

export async function openDroppedReels(files: File[]): Promise<void> {
  const found = await Promise.all(files.map((file) => reelsIn(file, file.name)));
  openFiles("Dropped files", found.flat());
}

async function reelsAmong(entries: FileSystemEntry[], prefix: string): Promise<LibraryFile[]> {
  const found = entries.map(async (entry) => {
    const path = prefix + entry.name;
    if (isIgnored(entry.name)) return [];
    if (entry.isDirectory) {
      return reelsAmong(await entriesOf(entry as FileSystemDirectoryEntry), `${path}/`);
    }
    if (!isReelName(path) && !isZip(path)) return [];
    const file = await new Promise<File>((...settle) =>
      (entry as FileSystemFileEntry).file(...settle),
    );
    return reelsIn(file, path);
  });
  return (await Promise.all(found)).flat();
}

async function reelsIn(file: File, path: string): Promise<LibraryFile[]> {
  const members = await zippedReels(file);
  if (members.length > 1) return members.map((each) => ({ ...each, name: `${path}/${each.name}` }));
  if (members.length === 0 && !isReelName(path)) return [];
  // A file that has changed since it was chosen fails here, and is not taken for a damaged one.
  const read = () =>
    file
      .slice(0, 1)
      .arrayBuffer()
      .then(() => file);
  return [{ name: path, size: file.size, stamp: "", read }];
}

/** None for a series, and for what cannot be listed here. Opening that file says why. */
async function zippedReels(file: File): Promise<LibraryFile[]> {
  if (!isZip(file.name) || file.size > MOST_ZIP_BYTES) return [];
  try {
    const { unzipSync } = await import("fflate");
    const bytes = new Uint8Array(await file.arrayBuffer());
    const listed: UnzipFileInfo[] = [];
    unzipSync(bytes, { filter: (member) => listed.push(member) < 0 });
    if (listed.some(({ name }) => name.split("/").at(-1) === SERIES_MANIFEST)) return [];
    const reels = listed.filter(({ name }) => isReelName(name) && !name.split("/").some(isIgnored));
    const unpacked = reels.reduce((sum, { originalSize }) => sum + originalSize, 0);
    if (unpacked > MOST_ZIP_BYTES) return [];
    const names = new Set(reels.map(({ name }) => name));
    const members = unzipSync(bytes, { filter: ({ name }) => names.has(name) });
    return reels.map(({ name, originalSize: size }) => {
      const blob = new Blob([members[name] as Uint8Array<ArrayBuffer>]);
      return { name, size, stamp: "", read: async () => blob };
    });
  } catch {
    return [];
  }
}

function isZip(name: string): boolean {
  return /\.zip$/i.test(name);
}

/** A browser gives a folder's entries a hundred at a time. */
async function entriesOf(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const entries: FileSystemEntry[] = [];
  while (true) {
    const more = await new Promise<FileSystemEntry[]>((...settle) => reader.readEntries(...settle));
    if (more.length === 0) return entries;
    entries.push(...more);
  }
}

function isIgnored(name: string): boolean {
  return name.startsWith(".") || ["__pycache__", "node_modules"].includes(name);
}
