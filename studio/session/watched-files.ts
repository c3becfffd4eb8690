// Follows `tickreel studio`, which counts the times that the program or the reel was saved.
import { signal } from "@preact/signals";
import { warmUp } from "../python/client";
import { fetchFromSite, NotAdmitted, server } from "../python/server";
import { delay } from "../ui/delay";
import { dropAddedPrograms } from "./added-programs";
import { download, origin, session, verifyAgain } from "./open-reel";
import { isOutdated } from "./outdated";

const POLL_MS = 400;
const PATIENCE_MS = 10_000;
const SERVER_GONE =
  "tickreel studio has stopped, so saves are no longer noticed. Start it again to go on.";
const SERVER_IS_NEW = "tickreel studio has started anew. Open the address that it printed.";
// The service worker may show an older page, which knows of no saves, with a program that it kept.
const HAD_PROGRAM = "follows-program";

interface Saves {
  has_program: boolean;
  start: string;
  is_loading: boolean;
  program: number;
  reel: number;
  problem: string | null;
}

const NOTHING_SAVED = { start: "", is_loading: false, program: 0, reel: 0, problem: null };

/** Why the verdict on the page may not be that of the source as it is saved now. */
export const saveProblem = signal<string | null>(null);

export async function followWatchedFiles(): Promise<void> {
  if (!server.isWatching && !(await hasLostServer())) return;
  let known: Saves | null = null;
  while (true) {
    try {
      const saves: Saves = await (await askForSaves()).json();
      if (saves.start !== known?.start) rememberProgram(saves.has_program);
      if (known) await catchUp(known, saves);
      known = saves;
      isOutdated.value = saves.is_loading || saves.problem !== null;
      saveProblem.value =
        saves.problem &&
        `The saved program does not load, so it has not been checked.\n${saves.problem}`;
    } catch (error) {
      const isRunning = error instanceof NotAdmitted;
      // A page that never had the token has checked nothing, and says so when it opens a reel.
      if (known || !isRunning) {
        isOutdated.value = known?.has_program ?? hadProgram();
        saveProblem.value = isRunning ? SERVER_IS_NEW : SERVER_GONE;
        known ??= { ...NOTHING_SAVED, has_program: isOutdated.value };
      }
    }
    await delay(POLL_MS);
  }
}

function askForSaves(): Promise<Response> {
  return fetchFromSite("api/saves", { signal: AbortSignal.timeout(PATIENCE_MS) });
}

/** Whether this address last served a program that was followed, and now nothing answers. */
async function hasLostServer(): Promise<boolean> {
  if (!hadProgram()) return false;
  const isLost = await askForSaves().then(
    () => false,
    (error) => error instanceof TypeError,
  );
  rememberProgram(isLost);
  return isLost;
}

function hadProgram(): boolean {
  try {
    return localStorage.getItem(HAD_PROGRAM) === "true";
  } catch {
    return false; // a browser that allows no storage has no service worker either
  }
}

function rememberProgram(hasProgram: boolean): void {
  try {
    localStorage.setItem(HAD_PROGRAM, String(hasProgram));
  } catch {
    // as above
  }
}

async function catchUp(known: Saves, saves: Saves): Promise<void> {
  const linked = origin.value;
  const hasRestarted = saves.start !== known.start;
  const isNewProgram = hasRestarted || saves.program !== known.program;
  const isNewReel = (hasRestarted || saves.reel !== known.reel) && linked && "reel" in linked;
  if (isNewProgram) isOutdated.value = true;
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
