// All that the studio knows of the workshop, whose code is fetched when it is wanted.
import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";

/** What the workshop is shown for: its draft, or playing the open reel from the playhead. */
export const errand = signal<"edit" | "branch" | null>(null);
/** What the workshop has to say above a reel that was played in it. */
export const workshopBanner = signal<ComponentChildren>(null);

export function errandInAddress(): "edit" | null {
  return new URLSearchParams(location.search).has("workshop") ? "edit" : null;
}
