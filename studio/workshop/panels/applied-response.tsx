import { useSignal } from "@preact/signals";
import type { Health } from "../../python/messages";
import { Button } from "../../ui/buttons";
import { number } from "../../ui/format";
import { type Pair, Pairs } from "../../ui/pairs";
import type { FormState } from "../state/form-state";
import type { HostedRoom } from "../state/hosted-room";
import { showFailure } from "../state/notices";
import type { WorldEditor } from "../state/world-editor";

interface Props {
  hostedRoom: HostedRoom;
  editor: WorldEditor;
  formState: FormState;
}

/** Asks the hosted room which behavior an object runs there, and compares it with the draft's. */
export function AppliedResponse({ hostedRoom, editor, formState }: Props) {
  const found = useSignal<{ health: Health | null; live: string | null } | null>(null);
  const check = async () => {
    const health = await hostedRoom.health(formState.id);
    found.value = { health, live: hostedRoom.live.value };
  };
  // What was found is of no use once the room has another revision.
  const shown = found.value?.live === hostedRoom.live.value ? found.value : null;
  const difference = shown && differenceFrom(shown.health, shown.live, editor, formState);
  return (
    <section class="stack top-strip form-section" aria-label="Applied response">
      <Button onClick={() => check().catch(showFailure)}>Check applied response</Button>
      <div class="stack applied" aria-live="polite">
        {shown && (
          <p class={`note ${difference ? "warn" : "good"}`}>
            {difference ?? "The room runs this behavior."}
          </p>
        )}
        {shown?.health && <HealthFacts health={shown.health} />}
      </div>
    </section>
  );
}

function differenceFrom(
  health: Health | null,
  live: string | null,
  editor: WorldEditor,
  formState: FormState,
) {
  const isWorldLive = live === editor.saved.value.revision && !formState.isUnsaved.value;
  if (isWorldLive) return health ? null : "In the room, as here, this object has no behavior.";
  if (!health) return "Your draft is not applied. In the room, this object has no behavior.";
  if (health.revision === formState.checked.value?.revision) {
    return "The room runs this logic, but other changes of your draft are not applied.";
  }
  return "Your draft is not applied. This is what the room runs.";
}

function HealthFacts({ health }: { health: Health }) {
  const { kind, revision, faults, parked, fault_tick, fault_path } = health;
  const pairs: Pair[] = [
    ["Kind", kind],
    ["Live revision", <code title={revision}>{revision.slice(0, 12)}</code>],
    ["Faults", parked ? `${faults}, parked` : faults],
  ];
  if (fault_tick !== null) {
    pairs.push(["Last fault", [`tick ${number(fault_tick)}, at `, <code>{fault_path}</code>]]);
  }
  return <Pairs pairs={pairs} />;
}
