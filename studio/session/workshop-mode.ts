// All that the studio knows of the workshop, whose code is fetched when it is wanted.
import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";

/** Null in the studio. The workshop edits its draft, or plays the open reel from the playhead. */
export const workshopMode = signal<"edit" | "branch" | null>(null);
/** The workshop's banner above a reel that was played in it. */
export const workshopBanner = signal<ComponentChildren>(null);

export function workshopModeInAddress(): "edit" | null {
  return new URLSearchParams(location.search).has("workshop") ? "edit" : null;
}
