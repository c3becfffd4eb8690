// Puts the user's files where Python finds them, and opens the reel there. It runs in a worker.
import type { PyodideAPI } from "pyodide";
import type { PyProxy } from "pyodide/ffi";
import { download, installSiteWheels, installWheels, site } from "./boot";
import { CATALOG_FILE, type Catalog, type NamedBlob, type ReelSource } from "./protocol";

export type Send = (text: PyProxy, bytes: PyProxy) => void;

export async function openReel(
  pyodide: PyodideAPI,
  send: Send,
  source: ReelSource,
  other?: ReelSource,
): Promise<PyProxy> {
  const listing = await download(new URL(CATALOG_FILE, site), { cache: "no-cache" });
  const catalog: Catalog = await listing.json();
  const added = await Promise.all(
    source.added.map((files, index) => copyFiles(pyodide, `/added/${index}`, files)),
  );
  const opening = {
    path: mountReel(pyodide, "/reel", source),
    other: other ? mountReel(pyodide, "/other", other) : null,
    catalog: source.onlyAdded ? { ...catalog, programs: [] } : catalog,
    any_revision: source.anyRevision,
    added,
  };
  const reel = pyodide.pyimport("tickreel.browser").OpenReel(JSON.stringify(opening), send);
  const ofSite = (reel.wheels.toJs() as string[]).map((wheel) => new URL(wheel, site).href);
  await installSiteWheels(pyodide, ofSite);
  await installWheels(pyodide, added.map(wheelsAmong));
  return reel;
}

export async function tryToInstall(pyodide: PyodideAPI, files: NamedBlob[]): Promise<void> {
  await installWheels(pyodide, [wheelsAmong(await copyFiles(pyodide, "/tried", files))]);
}

function mountReel({ FS }: PyodideAPI, folder: string, { name, blob }: ReelSource): string {
  const path = `${folder}/${name}`;
  FS.mkdirTree(blob ? folder : path);
  // This file system reads slices of the blob on demand, so the reel is never copied whole.
  if (blob) FS.mount(FS.filesystems.WORKERFS, { blobs: [{ name, data: blob }] }, folder);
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
