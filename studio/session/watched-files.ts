// Follows `tickreel studio --watch`, which counts the times that the program or the reel was saved.
import { signal } from "@preact/signals";
import { warmUp } from "../python/client";
import { fetchFromSite } from "../python/server";
import { dropAddedPrograms } from "./added-programs";
import { download, origin, session, verifyAgain } from "./open-reel";

const POLL_MS = 400;
const SERVER_GONE = "tickreel studio has stopped, so saves are no longer noticed.";

interface Saves {
  program: number;
  reel: number;
  problem: string | null;
}

/** Why the verdict on the page may not be that of the source as it is saved now. */
export const saveProblem = signal<string | null>(null);

export async function followWatchedFiles(): Promise<never> {
  let known: Saves | null = null;
  while (true) {
    try {
      const saves: Saves = await (await fetchFromSite("api/saves")).json();
      if (known) await catchUp(known, saves);
      known = saves;
      saveProblem.value =
        saves.problem &&
        `The saved program does not load, so it has not been checked.\n${saves.problem}`;
    } catch {
      saveProblem.value = SERVER_GONE;
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

async function catchUp(known: Saves, saves: Saves): Promise<void> {
  const linked = origin.value;
  const isNewProgram = saves.program !== known.program;
  const isNewReel = saves.reel !== known.reel && linked && "reel" in linked;
  const blob = isNewReel ? await download(linked) : null;
  if (isNewProgram) dropAddedPrograms();
  if (blob && origin.value === linked) {
    verifyAgain({ blob });
  } else if (isNewProgram) {
    verifyAgain();
  } else if (session.value?.verification.verdict.value) {
    warmUp(); // for the next save
  }
}
