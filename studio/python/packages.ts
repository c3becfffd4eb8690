// Puts packages into a Python's site-packages. It runs in a worker.
import type { Unzipped } from "fflate";
import type { PyodideAPI } from "pyodide";
import { downloadArchive, pyodideFolder } from "./downloads";

/** The site has chosen its wheels for this Python, so only compiled code and data need micropip. */
export async function installSiteWheels(pyodide: PyodideAPI, urls: string[]): Promise<void> {
  const others = [];
  for (const url of urls) {
    const files = url.endsWith("-none-any.whl") ? await downloadArchive(url) : null;
    if (!files || Object.keys(files).some((name) => name.includes(".data/"))) others.push(url);
    else addPackages(pyodide, files);
  }
  await installWheels(pyodide, [others]);
}

/** A later group of wheels replaces packages of an earlier one. */
export async function installWheels(pyodide: PyodideAPI, groups: string[][]): Promise<void> {
  if (groups.flat().length === 0) return;
  addPackages(pyodide, await downloadArchive(`${pyodideFolder}micropip.gzip`));
  const { install } = pyodide.pyimport("micropip");
  for (const urls of groups.filter((group) => group.length > 0)) {
    // The site has every dependency already, and micropip must not ask a package index.
    await install.callKwargs(pyodide.toPy(urls), { deps: false, reinstall: true });
  }
}

/** The file system takes the bytes over, without a copy. */
export function addPackages(pyodide: PyodideAPI, files: Unzipped): void {
  const root: string = pyodide.runPython("import site; site.getsitepackages()[0]");
  const folders = new Set(Object.keys(files).map((name) => name.replace(/[^/]*$/, "")));
  for (const folder of folders) pyodide.FS.mkdirTree(`${root}/${folder}`);
  for (const [name, data] of Object.entries(files)) {
    if (!name.endsWith("/")) pyodide.FS.writeFile(`${root}/${name}`, data, { canOwn: true });
  }
  pyodide.runPython("import importlib; importlib.invalidate_caches()");
}
