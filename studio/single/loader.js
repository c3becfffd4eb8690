// Starts the site's worker within an exported file, which gives it the site's files as blobs.
const SITE = "https://tickreel.invalid/";
const SCRIPTS = ["pyodide.js", "pyodide.asm.js", "worker.js"];

/** @param {Map<string, Blob>} files */
async function start(files) {
  self.fetch = async (request) => {
    const file = files.get(decodeURIComponent(new Request(request).url.slice(SITE.length)));
    return new Response(file, { status: file ? 200 : 404 });
  };
  /** @type {Record<string, string>} */
  const scripts = {};
  for (const name of SCRIPTS) {
    const script = new Blob([files.get(name) ?? ""], { type: "text/javascript" });
    scripts[name] = new FileReaderSync().readAsDataURL(script);
  }
  Object.assign(self, { embedded: { site: SITE, scripts } });
  await import(scripts["worker.js"] ?? "");
}

// The files come first, and then the command to start, which waits for the worker's own listener.
self.onmessage = ({ data: files }) => {
  const command = new Promise((resolve) => (self.onmessage = ({ data }) => resolve(data)));
  command
    .then((data) => start(files).then(() => new MessageEvent("message", { data })))
    .then((event) => self.dispatchEvent(event))
    .catch((error) => self.postMessage({ type: "failed", problem: error.message }));
};
