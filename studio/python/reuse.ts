// Opens one reel after another in a Python that has loaded their program. It runs in a worker.
// See browser/reuse.py.
import type { PyodideAPI } from "pyodide";
import type { PyProxy } from "pyodide/ffi";
import { MemoryCopy } from "./memory-copy";
import { mountReel } from "./opening";
import type { ReelSource } from "./protocol";

export class ReusablePython {
  // Each is looked up once, since that makes a proxy, which the memory's copy would not hold.
  readonly answer: (request: string) => void;
  readonly describe: (name: string) => void;
  private readonly open: (path: string, anyRevision: boolean) => boolean;
  private readonly copy: MemoryCopy;

  /** Loads the open reel's program. Null if each of its reels needs a Python of its own. */
  static of(pyodide: PyodideAPI, reel: PyProxy, source: ReelSource): ReusablePython | null {
    const programs = pyodide.pyimport("tickreel.browser.reuse").LoadedPrograms(reel);
    if (!programs.load()) return null;
    const python = new ReusablePython(pyodide, programs);
    python.open(`/reel/${source.name}`, source.anyRevision);
    return python;
  }

  private constructor(
    private readonly pyodide: PyodideAPI,
    programs: PyProxy,
  ) {
    this.answer = programs.answer;
    this.describe = programs.describe;
    this.open = programs.open;
    this.copy = new MemoryCopy(pyodide);
  }

  get isAsNew(): boolean {
    return this.copy.canBePutBack;
  }

  /** Call it only while `isAsNew`. It says whether the loaded program can replay that reel. */
  async reopen(source: ReelSource): Promise<boolean> {
    const path = await mountReel(this.pyodide, "/reel", source);
    this.copy.putBack();
    return this.open(path, source.anyRevision);
  }
}
