// Where a worker finds the site's files.
import { type Unzipped, unzipSync } from "fflate";

/** In an exported file, its loader says where the site pretends to be, and has the scripts. */
export const { embedded } = globalThis as {
  embedded?: { site: string; scripts: Record<string, string> };
};
const scriptUrl = import.meta.url;
export const site = embedded ? new URL(embedded.site) : new URL("..", scriptUrl);
export const pyodideFolder = new URL(RUNTIME_FOLDERS.pyodide, site).href;

export async function download(url: string | URL, options?: RequestInit): Promise<Response> {
  const response = await fetch(url, options);
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response;
}

export async function downloadBytes(url: string | URL): Promise<ArrayBuffer> {
  let { body } = await download(url);
  // Our own files are compressed as a whole, which the browser undoes fastest.
  if (`${url}`.endsWith(".gzip")) body &&= body.pipeThrough(new DecompressionStream("gzip"));
  return new Response(body).arrayBuffer();
}

/** Python's own zipfile would take a fifth of the start. */
export async function downloadArchive(url: string | URL): Promise<Unzipped> {
  return unzipSync(new Uint8Array(await downloadBytes(url)));
}
