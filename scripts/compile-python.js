// Bytecode must come from the very Python that will run it, so this starts Pyodide.
import { readFileSync, writeFileSync } from "node:fs";
import { loadPyodide } from "pyodide";

const [kind = "", source = "", target = ""] = process.argv.slice(2);
const pyodide = await loadPyodide();
pyodide.FS.writeFile("/given.zip", readFileSync(source));
pyodide.runPython(readFileSync(new URL("compile_python.py", import.meta.url), "utf8"));
pyodide.globals.get("compile_archive")(kind, "/given.zip", "/compiled.zip");
writeFileSync(target, pyodide.FS.readFile("/compiled.zip"));
