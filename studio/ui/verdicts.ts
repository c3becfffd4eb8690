import type { Conclusion } from "../python/messages";

export type Verdict = Conclusion["verdict"];

export const TONES: Record<Verdict, string> = {
  verified: "good",
  incomplete: "warn",
  diverged: "bad",
  damaged: "bad",
  unsupported: "warn",
  interrupted: "warn",
};

export function wordFor(verdict: Verdict): string {
  return verdict.charAt(0).toUpperCase() + verdict.slice(1);
}
