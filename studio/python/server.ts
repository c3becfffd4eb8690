// What the page knows of `tickreel studio --native` and `--watch`. A static site has neither.
import { Refused } from "./protocol";

const TOKEN = "token";

const meta = document.querySelector<HTMLMetaElement>("meta[name=tickreel-server]");
const features = meta?.content;
export const server = {
  isNative: features?.split(" ").includes("native") ?? false,
  isWatching: features?.split(" ").includes("watch") ?? false,
  /** How many seconds a program may go without progress. */
  timeout: Number(meta?.dataset.timeout ?? 60),
};

/** Moves the token out of the address, which people copy. Other tabs and frames find it too. */
export function keepToken(): void {
  const token = new URLSearchParams(location.hash.slice(1)).get(TOKEN);
  if (token === null) return;
  localStorage.setItem(TOKEN, token);
  history.replaceState(null, "", location.pathname + location.search);
}

export async function fetchFromSite(url: string | URL, init?: RequestInit): Promise<Response> {
  const headers = server.isNative ? { Authorization: `Bearer ${localStorage.getItem(TOKEN)}` } : {};
  const response = await fetch(url, {
    cache: "no-cache",
    headers: headers as HeadersInit,
    ...init,
  });
  if (response.ok) return response;
  const answer = await response.json().catch(() => null);
  if (typeof answer?.problem === "string") throw new Refused(answer.problem);
  const problem = server.isNative ? response.statusText : `the server answered ${response.status}`;
  throw new Error(problem);
}
