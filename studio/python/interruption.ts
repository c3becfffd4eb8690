import { edition } from "../edition";
import { PATIENCE_SECONDS, type Stopped } from "./client";

/** A worker that was ended cannot speak for itself, so the page has these sentences. */
export function explainStop(stopped: Stopped, withDetail = true): string {
  const detail = withDetail && stopped.message ? ` (${stopped.message})` : "";
  if (edition.python === "server" && (stopped.why === "died" || stopped.why === "not-started")) {
    return `The local Python does not answer${detail}; see the terminal that runs tickreel studio.`;
  }
  switch (stopped.why) {
    case "cancelled":
      return "The verification was cancelled; verify again to get a verdict.";
    case "stalled":
      return `The program made no progress for ${PATIENCE_SECONDS} seconds; look for an endless loop or a call that waits.`;
    case "died":
      return `Python stopped while replaying${detail}; try the reel with tickreel verify, which has more memory.`;
    case "not-started":
      return `Python did not start${detail}; check the connection and that this browser allows WebAssembly, then try again.`;
  }
}
