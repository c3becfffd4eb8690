// Puts the user's files where Python finds them, and opens the reel there. It runs in a worker.
import type { PyodideAPI } from "pyodide";
import type { PyProxy } from "pyodide/ffi";
import { appStarter, canSwitchStacks } from "./app-python";
import { download, site } from "./downloads";
import { installSiteWheels, installWheels } from "./packages";
import {
  CATALOG_FILE,
  type Catalog,
  type HeadStart,
  type NamedBlob,
  type ReelSource,
} from "./protocol";

// Each read of a blob asks another process, so a small reel is sooner copied.
const COPIED_BYTES = 8 * 2 ** 20;

export type Send = (text: PyProxy, bytes: PyProxy) => void;

export async function downloadCatalog(): Promise<Catalog> {
  return (await download(new URL(CATALOG_FILE, site), { cache: "no-cache" })).json();
}

export async function openReel(
  pyodide: PyodideAPI,
  headStart: HeadStart,
  catalog: Catalog,
  send: Send,
  source: ReelSource,
  other?: ReelSource,
): Promise<PyProxy> {
  const copyAdded = (python: PyodideAPI) =>
    Promise.all(source.added.map((files, index) => copyFiles(python, `/added/${index}`, files)));
  const added = await copyAdded(pyodide);
  const install = async (python: PyodideAPI) => {
    await installSiteWheels(python, ofSite);
    await installWheels(python, added.map(wheelsAmong));
  };
  const startApp = appStarter(headStart, (python) => copyAdded(python).then(() => install(python)));
  const opening = {
    path: await mountReel(pyodide, "/reel", source),
    other: other ? await mountReel(pyodide, "/other", other) : null,
    catalog: source.onlyAdded ? { ...catalog, programs: [] } : catalog,
    any_revision: source.anyRevision,
    added,
  };
  const reel = pyodide
    .pyimport("tickreel.browser")
    .OpenReel(JSON.stringify(opening), send, canSwitchStacks ? startApp : undefined);
  const ofSite: string[] = (reel.wheels.toJs() as string[]).map(
    (wheel) => new URL(wheel, site).href,
  );
  await install(pyodide);
  return reel;
}

/** Only with an app or with calls does Python have to wait within an answer. */
export async function askReel(reel: PyProxy, request: string): Promise<void> {
  if (reel.switches_stacks) await reel.answer.callPromising(request);
  else reel.answer(request);
}

export async function tryToInstall(pyodide: PyodideAPI, files: NamedBlob[]): Promise<void> {
  await installWheels(pyodide, [wheelsAmong(await copyFiles(pyodide, "/tried", files))]);
}

/** Takes the place of whatever the folder had. */
export async function mountReel({ FS }: PyodideAPI, folder: string, { name, blob }: ReelSource) {
  const path = `${folder}/${name}`;
  const isSmall = blob && blob.size <= COPIED_BYTES;
  const bytes = isSmall && (await blob.arrayBuffer().catch(() => null)); // Python says what is wrong
  if (FS.analyzePath(folder).exists) FS.unmount(folder);
  else FS.mkdir(folder);
  if (blob && !bytes) {
    // This file system reads slices of the blob on demand, so the reel is never copied whole.
    FS.mount(FS.filesystems.WORKERFS, { blobs: [{ name, data: blob }] }, folder);
    return path;
  }
  FS.mount(FS.filesystems.MEMFS, {}, folder);
  if (bytes) FS.writeFile(path, new Uint8Array(bytes), { canOwn: true });
  else FS.mkdir(path);
  return path;
}

function copyFiles({ FS }: PyodideAPI, folder: string, files: NamedBlob[]): Promise<string[]> {
  FS.mkdirTree(folder);
  const copy = async ({ name, blob }: NamedBlob) => {
    FS.writeFile(`${folder}/${name}`, new Uint8Array(await blob.arrayBuffer()));
    return `${folder}/${name}`;
  };
  return Promise.all(files.map(copy));
}

function wheelsAmong(paths: string[]): string[] {
  return paths.filter((path) => path.endsWith(".whl")).map((path) => `emfs:${path}`);
}
