// The entry of the console's frame.
import { effect } from "@preact/signals";
import { render } from "preact";
import { chooseEdition } from "../edition";
import { server } from "../python/server";
import { connectToServer } from "../python/server-link";
import { Shell } from "./console-state";
import type { Briefing } from "./protocol";
import { connectToPyScript } from "./pyscript-link";
import { ConsoleView } from "./view";
import "../styles/theme.css";
import "../styles/controls.css";
import "../styles/console.css";

let shell: Shell | null = null;
addEventListener("message", ({ data, source, origin }: MessageEvent<Briefing>) => {
  if (source !== parent || origin !== location.origin) return;
  if (data.opening && !shell) {
    server.isNative = data.opening.isNative;
    if (server.isNative) chooseEdition({ python: "server", connect: connectToServer });
    else chooseEdition({ python: "page", connect: connectToPyScript });
    shell = new Shell(data.opening.source, data.opening.earlier);
    effect(() => parent.postMessage(shell?.transcript, "/"));
    render(<ConsoleView shell={shell} />, document.body);
  }
  if (shell) shell.tick.value = data.tick;
});
