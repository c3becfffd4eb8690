import { CHAT_KEY, CONTROLS, DIRECTIONS } from "./controls";
import type { PlayerState } from "./player-state";

/** Takes the keys while the focus is in `view`, or nowhere. Returns a function that stops it. */
export function listenForKeys(view: HTMLElement, player: PlayerState): () => void {
  const held = new Set<string>();

  const steer = () => {
    const sum = { x: 0, y: 0 };
    for (const code of held) {
      sum.x += DIRECTIONS[code]?.x ?? 0;
      sum.y += DIRECTIONS[code]?.y ?? 0;
    }
    player.steering.steer({ x: Math.sign(sum.x), y: Math.sign(sum.y) });
  };

  const releaseAll = () => {
    if (held.size === 0) return;
    held.clear();
    steer();
  };

  const press = (event: KeyboardEvent) => {
    // While Meta is down, macOS reports no other key's release.
    if (event.metaKey) releaseAll();
    if (event.metaKey || event.ctrlKey || event.altKey || !isForView(view, event.target)) return;
    const control = CONTROLS.find(({ codes }) => codes.includes(event.code));
    const chat = view.querySelector<HTMLElement>(".chat input");
    if (event.code in DIRECTIONS) {
      held.add(event.code);
      steer();
    } else if (control) {
      if (!event.repeat) control.perform(player, control.codes.indexOf(event.code));
    } else if (chat && event.code === CHAT_KEY.code) {
      chat.focus();
    } else {
      return;
    }
    event.preventDefault();
  };

  const release = (event: KeyboardEvent) => {
    if (held.delete(event.code)) steer();
    // Some browsers press the focused button when Space comes up, whatever became of its press.
    if (event.code === "Space" && isForView(view, event.target)) event.preventDefault();
  };

  const listening = new AbortController();
  // Before the keys of a page that embeds the view.
  const first = { signal: listening.signal, capture: true };
  addEventListener("keydown", press, first);
  addEventListener("keyup", release, first);
  addEventListener("focusin", ({ target }) => isForView(view, target) || releaseAll(), first);
  for (const leaving of ["blur", "contextmenu"]) {
    addEventListener(leaving, releaseAll, { signal: listening.signal });
  }
  return () => {
    listening.abort();
    releaseAll();
  };
}

/** The focus falls to the body when the button that had it goes, as "Take" does. */
function isForView(view: HTMLElement, target: EventTarget | null): boolean {
  if (target === document.body) return true;
  return target instanceof Element && view.contains(target) && !target.matches("input, .log");
}
