// Returns a Python to an earlier moment, as a fork would natively. It runs in a worker.
import type { PyodideAPI } from "pyodide";
import { type Internals, internalsOf, usedMemory } from "./internals";

// Memory cannot be given back, and clearing more than this is slower than a new Python.
const MOST_GROWTH = 256 * 2 ** 20;
const WRITING_FLAGS = 0o3103; // O_WRONLY, O_RDWR, O_CREAT, O_TRUNC and O_APPEND
const WRITERS = ["mknod", "symlink", "rename", "unlink", "rmdir", "chmod", "truncate", "utime"];

/**
 * A copy of all of Python's memory. Files, compiled modules and JavaScript's objects lie outside of
 * that, so a run that has changed any of those cannot be undone.
 */
export class MemoryCopy {
  private readonly module: Internals;
  private readonly parts: { at: number; bytes: Uint8Array }[];
  private readonly end: number;
  private outside: string;
  private writes = 0;

  /** Python must be at rest, here and when the copy is put back. */
  constructor(pyodide: PyodideAPI) {
    this.module = internalsOf(pyodide);
    this.parts = usedMemory(this.module).map((view) => ({
      at: view.byteOffset,
      bytes: view.slice(),
    }));
    this.end = this.module._sbrk(0);
    this.module.enable_pyproxy_allocation_tracing();
    this.countWrites();
    this.outside = this.outsideMemory();
  }

  get canBePutBack(): boolean {
    const growth = this.module.HEAPU8.length - this.end;
    return this.outsideMemory() === this.outside && growth <= MOST_GROWTH;
  }

  putBack(): void {
    this.module.HEAPU8.fill(0, this.end, this.module._sbrk(0));
    for (const { at, bytes } of this.parts) this.module.HEAPU8.set(bytes, at);
    this.outside = this.outsideMemory();
  }

  private outsideMemory(): string {
    const { FS, wasmTable, pyproxy_alloc_map: proxies } = this.module;
    const open = FS.streams.flatMap((file) =>
      !file || file.tty ? [] : [file.path, file.position],
    );
    const references = this.module._hiwire_num_refs();
    return JSON.stringify([
      this.writes,
      FS.cwd(),
      open,
      wasmTable.length,
      proxies.size,
      references,
    ]);
  }

  private countWrites(): void {
    const { FS } = this.module;
    for (const name of ["open", ...WRITERS]) {
      const original = FS[name] as (...given: unknown[]) => unknown;
      FS[name] = (...given) => {
        const onlyReads = name === "open" && ((given[1] as number) & WRITING_FLAGS) === 0;
        if (!onlyReads) this.writes++;
        return original.apply(FS, given);
      };
    }
  }
}
