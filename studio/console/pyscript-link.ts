// The console's Python: a PyScript worker on the site's own Pyodide.
import { failureOf, type Link, type Receive, type ToWorker } from "../python/protocol";
import scriptUrl from "./console.py?url";

interface PyScriptWorker extends Worker {
  sync: {
    open_reel(source: string): Promise<void>;
    answer(question: string): Promise<string>;
  };
}

async function startWorker(): Promise<PyScriptWorker> {
  const { PyWorker } = await import("@pyscript/core/js");
  await customElements.whenDefined("py-script");
  // Without `version`, PyScript would ask a content network for Pyodide.
  const interpreter = new URL("console/python.js", document.baseURI).href;
  const options = { version: interpreter, config: { interpreter }, async: true };
  return PyWorker(scriptUrl, options) as Promise<PyScriptWorker>;
}

/** PyScript's channel carries no blobs, so they travel as addresses. */
function withAddresses(_: string, value: unknown): unknown {
  return value instanceof Blob ? URL.createObjectURL(value) : value;
}

export function connectToPyScript(receive: Receive): Link {
  const fail = (error: unknown) => receive(failureOf(error));
  const started = startWorker();
  started.then(() => receive({ type: "done" }), fail);

  const send = async (order: ToWorker) => {
    const { sync } = await started;
    if (order.type === "open") await sync.open_reel(JSON.stringify(order.source, withAddresses));
    if (order.type === "ask") {
      const json = await sync.answer(JSON.stringify(order.request));
      receive({ type: "message", json, data: new Uint8Array(0) });
    }
    receive({ type: "done" });
  };
  return {
    send: (order) => send(order).catch(fail),
    close: () => started.then((worker) => worker.terminate(), fail),
  };
}
