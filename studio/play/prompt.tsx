import { Button } from "../ui/buttons";
import { interact, returnToEntry } from "./actions";
import type { PlayerState } from "./player-state";

/** The button for what the traveler can do here. */
export function Prompt({ player }: { player: PlayerState }) {
  const target = player.target.value;
  const hasFallen = player.hud.value?.health === 0;
  if (!player.canAct.value || !(target || hasFallen)) return <div class="play-prompt" />;
  return (
    <div class="play-prompt">
      <Button
        class="primary"
        onClick={() => (hasFallen ? returnToEntry(player) : interact(player))}
      >
        <span class="clip">
          {hasFallen ? "You have fallen. Return to recover" : `${target?.verb} ${target?.name}`}
        </span>
      </Button>
    </div>
  );
}
