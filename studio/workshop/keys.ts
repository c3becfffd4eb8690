import type { WorldEditor } from "./state/world-editor";

type Shortcut = "undo" | "redo" | "save";

export function shortcutOf(event: KeyboardEvent): Shortcut | null {
  if (!(event.ctrlKey || event.metaKey) || event.altKey) return null;
  const key = event.key.toLowerCase();
  if (key === "s") return "save";
  if (key === "y") return "redo";
  if (key === "z") return event.shiftKey ? "redo" : "undo";
  return null;
}

/** A field has a history of its own. */
export function isTyping({ target }: KeyboardEvent): boolean {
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
    else editor[shortcut]();
  };
  addEventListener("keydown", onKeyDown);
  return () => removeEventListener("keydown", onKeyDown);
}
