import { render } from "preact";
import { App } from "./app";
import { listenForKeys } from "./keys";
import { openUrl, session } from "./model/session";
import { warmUp } from "./python/client";
import "./styles/theme.css";
import "./styles/controls.css";
import "./styles/layout.css";
import "./styles/home.css";
import "./styles/panels.css";
import "./styles/snapshot.css";
import "./styles/timeline.css";

async function keepForOffline(): Promise<void> {
  await session.value?.verification.headStart(2000);
  const registration = await navigator.serviceWorker?.register("offline.js");
  registration?.active?.postMessage("visit");
}

// Copying the site waits for Python, whose files are then in the browser's cache already.
warmUp()
  .started.catch(() => {})
  .then(keepForOffline)
  .catch((error) => console.info("The studio will not work offline here:", error));

const linked = new URLSearchParams(location.search).get("reel");
if (linked) openUrl(linked);

const root = document.getElementById("app") as HTMLElement;
root.replaceChildren();
render(<App />, root);
listenForKeys();
