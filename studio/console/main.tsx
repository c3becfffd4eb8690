// The entry of the console's frame.
import { effect } from "@preact/signals";
import { render } from "preact";
import { chooseEdition } from "../edition";
import { server } from "../python/server";
import { connectToServer } from "../python/server-link";
import { ConsoleState } from "./console-state";
import { LOADED, type ToConsole } from "./protocol";
import { connectToPyScript } from "./pyscript-link";
import { ConsoleView } from "./view";
import "../styles/theme.css";
import "../styles/controls.css";
import "../styles/layout.css";
import "../styles/panels.css";
import "../styles/console.css";

let state: ConsoleState | null = null;
addEventListener("message", ({ data, source, origin }: MessageEvent<ToConsole>) => {
  if (source !== parent || origin !== location.origin) return;
  if (data.opening && !state) {
    server.isNative = data.opening.isNative;
    if (server.isNative) chooseEdition({ python: "server", connect: connectToServer });
    else chooseEdition({ python: "page", connect: connectToPyScript });
    state = new ConsoleState(data.opening.source, data.opening.earlier);
    effect(() => parent.postMessage(state?.history, "/"));
    render(<ConsoleView state={state} />, document.body);
  }
  state?.moveTo(data.tick);
});
document.body.id = LOADED;
