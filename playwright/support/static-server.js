import { readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join, normalize } from "node:path";

// Only what every web server knows. Even WebAssembly goes out as plain bytes.
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
};

/** Serves a folder under a path on loopback, with no special header. */
export async function serveFolder(folder, { base = "/", types = {} } = {}) {
  const requests = [];
  const server = createServer((request, response) => {
    const path = decodeURIComponent(new URL(request.url, "http://localhost").pathname);
    const file = join(folder, normalize(`/${path.slice(base.length) || "index.html"}`));
    const found = path.startsWith(base) ? statSync(file, { throwIfNoEntry: false }) : undefined;
    requests.push({ path, found: Boolean(found?.isFile()) });
    if (!found?.isFile()) return response.writeHead(404).end();
    const type = { ...TYPES, ...types }[extname(file)] ?? "application/octet-stream";
    response.writeHead(200, { "Content-Type": type, "Content-Length": found.size });
    response.end(readFileSync(file));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${server.address().port}${base}`,
    requests,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
