// What keys and buttons do. Python decides whether it succeeds.
import type { Named, Target } from "../python/messages";
import type { Playing } from "./player-state";

export function interact(playing: Playing, target: Target | null = playing.target.value): void {
  if (target === null) {
    playing.outcome.value = { text: "Nothing is in reach; walk up to something", isGood: false };
    return;
  }
  playing.choose(target.id);
  const aim = `${target.verb.toLowerCase()} ${target.name}`;
  playing.act({ kind: "interact", target: target.id }, aim);
}

export function chooseNext(playing: Playing): void {
  const targets = playing.outfit.value?.targets ?? [];
  const current = targets.findIndex(({ id }) => id === playing.target.value?.id);
  const next = targets[(current + 1) % targets.length];
  if (next) playing.choose(next.id);
}

export function equipOrStow(playing: Playing, item: Named | undefined): void {
  if (!item) return;
  if (item.id === playing.outfit.value?.equipped) {
    playing.act({ kind: "stow" }, `stow ${item.name}`);
  } else {
    playing.act({ kind: "equip", item: item.id }, `equip ${item.name}`);
  }
}

export function take(playing: Playing, chest: Target, item: Named): void {
  playing.act({ kind: "withdraw", chest: chest.id, item: item.id }, `take ${item.name}`);
}

export function put(playing: Playing, chest: Target, item: Named): void {
  const aim = `put ${item.name} into ${chest.name}`;
  playing.act({ kind: "deposit", chest: chest.id, item: item.id }, aim);
}

export function channel(playing: Playing): void {
  playing.act({ kind: "ability" }, `channel ${playing.outfit.value?.ability.name}`);
}

export function returnToEntry(playing: Playing): void {
  playing.act({ kind: "return" }, "return");
}
