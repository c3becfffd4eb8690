// The entry of the site.

import { chooseEdition } from "./edition";
import { openSiteLibrary } from "./library/site-library";
import { warmUp } from "./python/client";
import { compileForAll, keepSnapshot, startPython } from "./python/head-start";
import { filmOnSite } from "./python/local-film";
import type { Link, Receive } from "./python/protocol";
import { keepToken, server } from "./python/server";
import { connectToServer } from "./python/server-link";
import workerUrl from "./python/worker.ts?worker&url";
import { linkTo } from "./python/worker-link";
import { keepForOffline, offlineCopy } from "./session/offline-copy";
import { session } from "./session/open-reel";
import { followWatchedFiles } from "./session/watched-files";
import { workshopMode, workshopModeInAddress } from "./session/workshop-mode";
import { openAddress } from "./shell/address";
import { SAMPLES } from "./shell/samples/samples";
import { showStudio } from "./shell/start";
import { onDemand } from "./ui/on-demand";

// A worker that is loaded by its URL would escape the page's content security policy.
const loader = `import ${JSON.stringify(new URL(workerUrl, document.baseURI).href)};`;
const loaderUrl = URL.createObjectURL(new Blob([loader], { type: "text/javascript" }));

function connectToWorker(receive: Receive): Link {
  return startPython((hear) => linkTo(new Worker(loaderUrl, { type: "module" }), hear), receive);
}

/** Copying the site waits for Python, whose files are then in the browser's cache already. */
async function pythonStarted(): Promise<void> {
  await warmUp().started.catch(() => {});
  await session.value?.verification.endedOrAfter(2000);
}

const workshop = { View: onDemand(() => import("./workshop/main")), connect: connectToWorker };

keepToken();
addEventListener("hashchange", keepToken); // the address of a restarted server differs only there
if (server.isNative) {
  chooseEdition({ python: "server", connect: connectToServer, workshop, samples: SAMPLES });
  offlineCopy.value = "needs-server";
  warmUp();
} else {
  chooseEdition({
    python: "page",
    connect: connectToWorker,
    workshop,
    samples: SAMPLES,
    filmOf: (_, fileHash) => filmOnSite(fileHash),
  });
  compileForAll();
  keepSnapshot(pythonStarted);
  keepForOffline(pythonStarted);
  warmUp();
}

workshopMode.value = workshopModeInAddress();
openAddress();
openSiteLibrary();
followWatchedFiles();
showStudio();
