// The controls that only the workshop of a hosted room has.
import { useSignal } from "@preact/signals";
import type { Health } from "../../python/messages";
import { number } from "../../ui/format";
import { Icon } from "../../ui/icon";
import type { Sheet } from "../state/form-state";
import type { Hosting } from "../state/hosted-room";
import { report } from "../state/notices";
import type { Workshop } from "../state/workshop";
import type { Bench } from "../state/world-editor";
import { ask, offerToReplace, withSavedWorld } from "./dialogs";

interface Props {
  hosting: Hosting;
  bench: Bench;
}

export function LiveState({ hosting, bench }: Props) {
  const live = hosting.live.value;
  if (live === null) return null;
  if (live === bench.saved.value.revision && bench.unsaved.value.length === 0) {
    return <span class="pill good live-state">Live</span>;
  }
  const isBehind = ![bench.draft.value.base, bench.saved.value.revision].includes(live);
  return <span class="pill warn live-state">{isBehind ? "The room is newer" : "Not applied"}</span>;
}

export function ApplyButton({ workshop, hosting, bench }: Props & { workshop: Workshop }) {
  const apply = async () => {
    const obstacle = await hosting.apply(bench);
    if (obstacle?.cause === "newer revision") {
      const text = `${obstacle.text} Loading it replaces your draft.`;
      const load = { label: "Load the newer revision", choose: () => workshop.openLive() };
      offerToReplace(bench, "The room has changed", text, load);
    } else if (obstacle) {
      ask("Finish the take first", <p>{obstacle.text}</p>, [
        // This tab's key goes along only to a tab that it opens itself.
        { label: "Open the owner's page", choose: () => open(hosting.ownerPage), keepsOpen: true },
        { label: "Apply again", choose: apply },
      ]);
    }
  };
  return (
    <button
      type="button"
      class="primary"
      title="Let the live room go on with the saved world"
      disabled={hosting.isApplying.value}
      onClick={() => withSavedWorld(bench, "apply", apply)}
    >
      {hosting.isApplying.value && <Icon name="busy" />}
      Apply
    </button>
  );
}

export function AppliedResponse({ hosting, bench, sheet }: Props & { sheet: Sheet }) {
  const found = useSignal<{ health: Health | null; live: string | null } | null>(null);
  const check = async () => {
    const health = await hosting.health(sheet.id);
    found.value = { health, live: hosting.live.value };
  };
  // What was found is of no use once the room has another revision.
  const shown = found.value?.live === hosting.live.value ? found.value : null;
  const difference = shown && differenceFrom(shown.health, shown.live, bench, sheet);
  return (
    <section class="form-section" aria-label="Applied response">
      <button type="button" onClick={() => check().catch(report)}>
        Check applied response
      </button>
      <div class="applied" aria-live="polite">
        {shown && (
          <p class={`pill ${difference ? "warn" : "good"}`}>
            {difference ?? "The room runs this behavior."}
          </p>
        )}
        {shown?.health && <HealthFacts health={shown.health} />}
      </div>
    </section>
  );
}

function differenceFrom(health: Health | null, live: string | null, bench: Bench, sheet: Sheet) {
  const isWorldLive = live === bench.saved.value.revision && !sheet.isUnsaved.value;
  if (isWorldLive) return health ? null : "In the room, as here, this object has no behavior.";
  if (!health) return "Your draft is not applied. In the room, this object has no behavior.";
  if (health.revision === sheet.checked.value?.revision) {
    return "The room runs this logic, but other changes of your draft are not applied.";
  }
  return "Your draft is not applied. This is what the room runs.";
}

function HealthFacts({ health }: { health: Health }) {
  const { kind, revision, faults, parked, fault_tick, fault_path } = health;
  return (
    <dl>
      <dt>Kind</dt>
      <dd>{kind}</dd>
      <dt>Live revision</dt>
      <dd>
        <code title={revision}>{revision.slice(0, 12)}</code>
      </dd>
      <dt>Faults</dt>
      <dd>{parked ? `${faults}, parked` : faults}</dd>
      {fault_tick !== null && (
        <>
          <dt>Last fault</dt>
          <dd>
            tick {number(fault_tick)}, at <code>{fault_path}</code>
          </dd>
        </>
      )}
    </dl>
  );
}
