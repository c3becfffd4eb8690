// Bytecode must come from the very Python that will run it, so this starts Pyodide.
import { readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { loadPyodide } from "pyodide";

const [kind = "", source = "", target = ""] = process.argv.slice(2);
const pyodide = await loadPyodide();
pyodide.FS.writeFile("/given.zip", readFileSync(source));
pyodide.runPython(readFileSync(new URL("compile_python.py", import.meta.url), "utf8"));
pyodide.globals.get("compile_archive")(kind, "/given.zip", "/compiled.zip");
const compiled = pyodide.FS.readFile("/compiled.zip");
// A browser inflates one stream much sooner than each file by itself.
writeFileSync(target, kind === "stdlib" ? compiled : gzipSync(compiled));
