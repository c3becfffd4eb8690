import { Button } from "../../ui/buttons";
import { number } from "../../ui/format";

/** The words "tick 12" as a link within a sentence. */
export function TickLink({ tick, onChoose }: { tick: number; onChoose(tick: number): void }) {
  return (
    <Button class="link" onClick={() => onChoose(tick)}>
      tick {number(tick)}
    </Button>
  );
}
