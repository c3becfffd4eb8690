// What keys and buttons do. Python decides whether it succeeds.
import type { Named, Target } from "../python/messages";
import type { PlayerState } from "./player-state";

export function interact(player: PlayerState, target: Target | null = player.target.value): void {
  if (target === null) {
    player.outcome.value = { text: "Nothing is in reach; walk up to something", isGood: false };
    return;
  }
  player.choose(target.id);
  const aim = `${target.verb.toLowerCase()} ${target.name}`;
  player.act({ kind: "interact", target: target.id }, aim);
}

export function chooseNext(player: PlayerState): void {
  const targets = player.hud.value?.targets ?? [];
  const current = targets.findIndex(({ id }) => id === player.target.value?.id);
  const next = targets[(current + 1) % targets.length];
  if (next) player.choose(next.id);
}

export function equipOrStow(player: PlayerState, item: Named | undefined): void {
  if (!item) return;
  if (item.id === player.hud.value?.equipped) {
    player.act({ kind: "stow" }, `stow ${item.name}`);
  } else {
    player.act({ kind: "equip", item: item.id }, `equip ${item.name}`);
  }
}

export function take(player: PlayerState, chest: Target, item: Named): void {
  player.act({ kind: "withdraw", chest: chest.id, item: item.id }, `take ${item.name}`);
}

export function put(player: PlayerState, chest: Target, item: Named): void {
  const aim = `put ${item.name} into ${chest.name}`;
  player.act({ kind: "deposit", chest: chest.id, item: item.id }, aim);
}

export function channel(player: PlayerState): void {
  player.act({ kind: "ability" }, `channel ${player.hud.value?.ability.name}`);
}

/** One that has no target. */
export function simpleAction(kind: "jump" | "sit" | "return") {
  return (player: PlayerState) => player.act({ kind }, kind);
}

export const returnToEntry = simpleAction("return");
