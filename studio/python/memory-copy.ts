// Returns a Python to an earlier moment, as a fork would natively. It runs in a worker.
import type { PyodideAPI } from "pyodide";
import { type Internals, internalsOf, type OpenFile, usedMemory } from "./internals";

// Memory cannot be given back, and clearing more than this is slower than a new Python.
const MOST_GROWTH = 256 * 2 ** 20;
const WRITING_FLAGS = 0o3103; // O_WRONLY, O_RDWR, O_CREAT, O_TRUNC and O_APPEND
const WRITERS = ["mknod", "symlink", "rename", "unlink", "rmdir", "doSetAttr", "utime", "msync"];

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
      file ? [file.fd, file.path, this.isDevice(file) || file.position] : [],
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

  /** Such as the output, of which nothing can be read back. */
  private isDevice(file: OpenFile): boolean {
    return this.module.FS.isChrdev(file.node.mode);
  }

  private countWrites(): void {
    this.count("open", (_, flags) => ((flags as number) & WRITING_FLAGS) !== 0);
    // A file may have been open since the program was imported.
    this.count("write", (file) => !this.isDevice(file as OpenFile));
    for (const name of WRITERS) this.count(name, () => true);
  }

  private count(name: string, isWrite: (...given: unknown[]) => boolean): void {
    const { FS } = this.module;
    const original = FS[name] as (...given: unknown[]) => unknown;
    FS[name] = (...given) => {
      if (isWrite(...given)) this.writes++;
      return original.apply(FS, given);
    };
  }
}
