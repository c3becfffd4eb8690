import { undoSavedEdit } from "./panels/dialogs";
import type { WorldEditor } from "./state/world-editor";

type Shortcut = "undo" | "redo" | "save";

function shortcutOf(event: KeyboardEvent): Shortcut | null {
  if (!(event.ctrlKey || event.metaKey) || event.altKey) return null;
  const key = event.key.toLowerCase();
  if (key === "s") return "save";
  if (key === "y") return "redo";
  if (key === "z") return event.shiftKey ? "redo" : "undo";
  return null;
}

/** A field has a history of its own. */
function isTyping({ target }: KeyboardEvent): boolean {
  const fields = "input[type=text], input[type=number], input[type=search], .code-editor";
  return target instanceof Element && target.matches(fields);
}

/** Returns a function that stops it. */
export function listenForShortcuts(editor: WorldEditor): () => void {
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.defaultPrevented || document.querySelector("dialog[open]")) return;
    if (event.key === "Escape") editor.adding.value = null;
    const shortcut = shortcutOf(event);
    if (shortcut === null || (shortcut !== "save" && isTyping(event))) return;
    event.preventDefault();
    if (shortcut === "save") editor.saveForm();
    else if (editor.formState.value?.step(shortcut)) return;
    else if (shortcut === "undo") undoSavedEdit(editor);
    else editor.redo();
  };
  addEventListener("keydown", onKeyDown);
  return () => removeEventListener("keydown", onKeyDown);
}

/**
 * Gives undo and redo to a part of the page for as long as the user last worked in it. The focus
 * cannot say so, since it falls to the page when a control removes or disables itself.
 */
export function claimUndo(part: Element, step: (direction: "undo" | "redo") => void): () => void {
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  let isInUse = false;
  const follow = (event: Event) => (isInUse = event.composedPath().includes(part));
  const onKeyDown = (event: KeyboardEvent) => {
    const shortcut = shortcutOf(event);
    if (!isInUse || shortcut === null || shortcut === "save" || isTyping(event)) return;
    event.preventDefault();
    step(shortcut);
  };
  addEventListener("pointerdown", follow, options);
  addEventListener("focusin", follow, options);
  addEventListener("keydown", onKeyDown, options);
  return () => listening.abort();
}
