// A new Python's memory, from which another starts in a fraction of the time. It runs in a worker.
import type { PyodideAPI, PyodideConfig } from "pyodide";
import { type Internals, internalsOf, usedMemory } from "./internals";
import type { Snapshot } from "./protocol";

/** All of JavaScript that a new Python refers to, beyond what Pyodide restores by itself. */
const HELD: unknown[] = [Object, Object.defineProperty];

/**
 * Links a compiled module before Python starts. That gives it the same place in every Python,
 * which a snapshot takes for granted.
 */
export async function linkEarly(module: Internals, path: string, code: Uint8Array): Promise<void> {
  const { loadWebAssemblyModule, newDSO } = module;
  const exports = await loadWebAssemblyModule(code, { loadAsync: true }, path);
  newDSO(path, undefined, exports).global = false;
}

/** Python must be at rest, and must not have changed any file. */
export function takeSnapshot(pyodide: PyodideAPI): Snapshot {
  const module = internalsOf(pyodide);
  const { API, LDSO } = module;
  const parts = usedMemory(module);
  const handles = Object.entries(LDSO.loadedLibsByHandle);
  return {
    memory: new Blob(parts),
    parts: parts.map(({ byteOffset, length }) => ({ at: byteOffset, length })),
    checksum: checksumOf(parts),
    functions: module.wasmTable.length,
    libraries: handles.map(([handle, library]) => [handle, library?.name ?? ""]),
    references: API.serializeHiwireState((held) => {
      if (!HELD.includes(held)) throw new Error(`A snapshot cannot hold ${held}`);
      return HELD.indexOf(held);
    }),
  };
}

/** It rejects if the browser has not kept the bytes whole, on which Python could do anything. */
export async function readMemory({ memory, checksum }: Snapshot): Promise<ArrayBuffer> {
  const bytes = await memory.arrayBuffer();
  if (checksumOf([new Uint8Array(bytes)]) !== checksum) throw new Error("The snapshot is damaged");
  return bytes;
}

/** The settings that start Pyodide from a snapshot's memory. It also needs `prepareRestoring`. */
export function settingsFor(memory: ArrayBuffer): PyodideConfig {
  return { _loadSnapshot: memory, _snapshotDeserializer: (index: number) => HELD[index] };
}

export function prepareRestoring(module: Internals, snapshot: Snapshot): void {
  module.API.restoreSnapshot = (memory) => {
    for (const { at, length } of snapshot.parts) {
      if (at + length > module.HEAPU8.length) module.growMemory(at + length);
      module.HEAPU8.set(memory.subarray(0, length), at);
      memory = memory.subarray(length);
    }
    const { loadedLibsByHandle: byHandle, loadedLibsByName: byPath } = module.LDSO;
    for (const [handle, path] of snapshot.libraries) byHandle[handle] = byPath[path];
    return snapshot.references;
  };
}

export function finishRestoring(pyodide: PyodideAPI, { functions }: Snapshot): void {
  const { wasmTable } = internalsOf(pyodide);
  if (wasmTable.length !== functions) throw new Error("The snapshot does not fit");
  pyodide.runPython("__import__('random').seed()");
}

/** FNV-1a over words. SubtleCrypto would need HTTPS, and take ten times as long. */
function checksumOf(parts: Uint8Array[]): number {
  let sum = 0x811c9dc5;
  for (const { buffer, byteOffset, length } of parts) {
    const words = new Int32Array(buffer, byteOffset, length >>> 2);
    for (let at = 0; at < words.length; at++)
      sum = Math.imul(sum ^ (words[at] as number), 0x1000193);
  }
  return sum;
}
