// Runs a test's module with the standard library and the packages that the site gives the browser.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { loadPyodide } from "pyodide";

const [stdLibURL, packages, folder, name = "travels"] = process.argv.slice(2);
const pyodide = await loadPyodide({ stdLibURL });
const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
pyodide.unpackArchive(new Uint8Array(gunzipSync(readFileSync(packages))), "zip", { extractDir });
pyodide.mountNodeFS("/shared", folder);
pyodide.runPython(`
import importlib, sys
importlib.invalidate_caches()
sys.path[:0] = ["/shared", "/shared/native"]
import ${name}
${name}.run_in_pyodide("/shared")
`);
