import type { Link, Receive } from "./protocol";

export function linkTo(worker: Worker, receive: Receive): Link {
  worker.onmessage = (event) => receive(event.data);
  worker.onerror = (event) =>
    receive({ type: "failed", problem: event.message || "its script did not load" });
  return {
    send: (command) => worker.postMessage(command),
    close: () => worker.terminate(),
  };
}
