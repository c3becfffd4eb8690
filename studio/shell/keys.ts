import { signal } from "@preact/signals";
import { session } from "../session/open-reel";
import type { Viewing } from "../session/viewing";
import { workshopMode } from "../session/workshop-mode";

export const isHelpOpen = signal(false);

export const KEY_HELP: [keys: string[], effect: string][] = [
  [["Space"], "Play or pause"],
  [["←", "→"], "One tick back or forward; with Shift, one second"],
  [["Home", "End"], "The first or the last tick"],
  [["[", "]"], "The previous or the next moment"],
  [[",", "."], "The start of the previous or the next episode"],
  [["Esc"], "Select and follow no one"],
  [["?"], "This list"],
];

// Space presses a button that was reached by keyboard, and plays after one was clicked.
let focusCameByPointer = false;

export function listenForKeys(): void {
  addEventListener("pointerdown", () => (focusCameByPointer = true), true);
  addEventListener("keydown", (event) => {
    if (workshopMode.value) return;
    if (event.key === "Tab") focusCameByPointer = false;
    const isShortcut =
      event.metaKey || ((event.ctrlKey || event.altKey) && !event.getModifierState("AltGraph"));
    const isInDialog = document.querySelector("dialog[open]") !== null;
    if (event.defaultPrevented || isShortcut || isInDialog || belongsToTarget(event)) return;
    const viewing = session.value?.viewing.value;
    if (event.key === "?") isHelpOpen.value = true;
    else if (!viewing || !act(event, viewing)) return;
    event.preventDefault();
  });
}

function belongsToTarget({ target, key }: KeyboardEvent): boolean {
  if (!(target instanceof Element)) return false;
  if (target.matches("input[type=search], input[type=text]")) return true;
  if (target.matches("select")) return !focusCameByPointer;
  return key === " " && !focusCameByPointer && target.matches("button, a, input:not([type=range])");
}

function act({ key, shiftKey, repeat }: KeyboardEvent, viewing: Viewing): boolean {
  const { playhead, moments, episodes, focus, outline } = viewing;
  const stride = shiftKey ? Math.max(1, Math.round(outline.rate)) : 1;
  const actions: Record<string, () => void> = {
    " ": () => repeat || playhead.toggle(),
    ArrowLeft: () => playhead.step(-stride),
    ArrowRight: () => playhead.step(stride),
    Home: () => playhead.stopAt(playhead.first),
    End: () => playhead.stopAt(playhead.last),
    "[": () => moments.choosePrevious(),
    "]": () => moments.chooseNext(),
    ",": () => episodes.goToPrevious(),
    ".": () => episodes.goToNext(),
    Escape: () => focus.clear(),
  };
  actions[key]?.();
  return key in actions;
}
