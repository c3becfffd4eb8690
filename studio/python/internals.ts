// What Pyodide has but does not document. The journeys of a later visit, of a second reel and of the
// library fail if one of these changes.
import type { PyodideAPI } from "pyodide";

interface Library {
  name: string;
  global: boolean;
}

export interface OpenFile {
  fd: number;
  path: string;
  position: number;
  node: { mode: number };
}

/** Emscripten's module. */
export interface Internals {
  API: {
    serializeHiwireState(serializer: (held: unknown) => number): object;
    restoreSnapshot(memory: Uint8Array): object;
  };
  FS: Record<string, (...given: unknown[]) => unknown> & {
    cwd(): string;
    isChrdev(mode: number): boolean;
    streams: (OpenFile | null)[];
  };
  HEAPU8: Uint8Array<ArrayBuffer>;
  LDSO: Record<"loadedLibsByName" | "loadedLibsByHandle", Record<string, Library | undefined>>;
  pyproxy_alloc_map: Map<unknown, unknown>;
  wasmTable: WebAssembly.Table;
  _emscripten_stack_get_current(): number;
  _emscripten_stack_get_end(): number;
  _hiwire_num_refs(): number;
  _sbrk(growth: number): number;
  enable_pyproxy_allocation_tracing(): void;
  growMemory(bytes: number): void;
  loadWebAssemblyModule(code: Uint8Array, flags: object, path: string): Promise<object>;
  newDSO(path: string, handle: undefined, exports: object): Library;
}

export function internalsOf(pyodide: PyodideAPI): Internals {
  return (pyodide as unknown as { _module: Internals })._module;
}

/** Views of the memory of a Python at rest, without the unused stack, which is a third of it. */
export function usedMemory(module: Internals): Uint8Array<ArrayBuffer>[] {
  return [
    module.HEAPU8.subarray(0, module._emscripten_stack_get_end()),
    module.HEAPU8.subarray(module._emscripten_stack_get_current(), module._sbrk(0)),
  ];
}
