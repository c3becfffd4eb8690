// The entry of an exported file. See native/export/formats/html.py for what it holds.

import { chooseEdition } from "../edition";
import { startPython } from "../python/head-start";
import { prerecordedAnswers } from "../python/prerecorded-answers";
import type { Connect, ReelSource } from "../python/protocol";
import { linkTo } from "../python/worker-link";
import { load, verifyAgain } from "../session/open-reel";
import type { Bookmark } from "../session/viewing";
import { linkedMoment } from "../shell/address";
import { showStudio } from "../shell/start";
import loader from "./loader.js?raw";

interface Settings {
  name: string;
  any_revision: boolean;
  provenance: string | null;
}

const ADVICE = "get the whole file again";
const settings: Settings = JSON.parse(document.getElementById("settings")?.textContent ?? "");

async function unpack({ dataset, text }: HTMLScriptElement): Promise<[string, Blob]> {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  const unpacked = new Response(bytes).body?.pipeThrough(new DecompressionStream("gzip"));
  return [dataset.path as string, await new Response(unpacked).blob()];
}

const parts = document.querySelectorAll<HTMLScriptElement>("script[data-path]");
const files = Promise.all([...parts].map(unpack)).then((entries) => new Map(entries));
const fileAt = async (path: string) => (await files).get(path) ?? new Blob();

const connectToWorker: Connect = (receive) => {
  // From a file on disk, a module worker starts from a data address and from no other.
  const address = `data:text/javascript,${encodeURIComponent(loader)}`;
  const worker = new Worker(address, { type: "module" });
  const connect: Connect = (hear) => {
    const link = linkTo(worker, hear);
    const sent = files.then((unpacked) => worker.postMessage(unpacked));
    return { ...link, send: (command) => sent.then(() => link.send(command)) };
  };
  return startPython(connect, receive);
};

async function openOwnReel(start?: Bookmark): Promise<void> {
  const isOpen = await load(settings.name, () => fileAt("reel"), ADVICE, start);
  if (isOpen && settings.any_revision) verifyAgain({ anyRevision: true });
}

/** The user may have opened another reel here. */
async function filmOf({ blob }: ReelSource): Promise<Blob | null> {
  const unpacked = await files;
  return (blob === unpacked.get("reel") && unpacked.get("local-film")) || null;
}

const { provenance } = settings;
chooseEdition({
  python: provenance === null ? "page" : "none",
  connect:
    provenance === null
      ? connectToWorker
      : prerecordedAnswers(fileAt("film"), fileAt("screen"), fileAt("states")),
  filmOf,
  openOwnReel: () => openOwnReel(),
  provenance: provenance ?? undefined,
});
openOwnReel(linkedMoment());
showStudio();
