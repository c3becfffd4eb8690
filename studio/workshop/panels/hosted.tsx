import { useEffect } from "preact/hooks";
import type { Loss } from "../../python/messages";
import { Button } from "../../ui/buttons";
import { Icon } from "../../ui/icon";
import type { HostedRoom } from "../state/hosted-room";
import type { Workshop } from "../state/workshop";
import type { WorldEditor } from "../state/world-editor";
import { offerToReplace, showDialog, withSavedWorld } from "./dialogs";

interface Props {
  hostedRoom: HostedRoom;
  editor: WorldEditor;
}

export function LiveState({ hostedRoom, editor }: Props) {
  useEffect(() => hostedRoom.watch(), [hostedRoom]);
  const live = hostedRoom.live.value;
  if (live === null) return null;
  if (!hostedRoom.isInReach) return <span class="pill bad">Not connected</span>;
  if (live === editor.saved.value.revision && editor.unsaved.value.length === 0) {
    return <span class="pill good">Live</span>;
  }
  const isBehind = ![editor.draft.value.base, editor.saved.value.revision].includes(live);
  return <span class="pill warn">{isBehind ? "The room is newer" : "Not applied"}</span>;
}

export function ApplyButton({ workshop, hostedRoom, editor }: Props & { workshop: Workshop }) {
  const apply = async (confirmation?: string) => {
    const conflict = await hostedRoom.apply(editor, confirmation);
    if (conflict?.cause === "losses") {
      const { losses, confirmation } = conflict.question;
      showDialog("Take these items away?", <Losses losses={losses} />, [
        { label: "Take them away and apply", choose: () => apply(confirmation) },
        { label: "Do not apply", choose: () => {} },
      ]);
    } else if (conflict?.cause === "newer revision") {
      const text = `${conflict.text} Loading it replaces your draft.`;
      const load = { label: "Load the newer revision", choose: () => workshop.openLive() };
      offerToReplace(editor, "The room has changed", text, load);
    } else if (conflict) {
      showDialog("Finish the take first", <p>{conflict.text}</p>, [
        // This tab's key goes along only to a tab that it opens itself.
        {
          label: "Open the owner's page",
          choose: () => open(hostedRoom.ownerPage),
          keepsOpen: true,
        },
        { label: "Apply again", choose: () => apply() },
      ]);
    }
  };
  return (
    <Button
      class="primary"
      title="Let the live room go on with the saved world"
      disabled={hostedRoom.isApplying.value}
      onClick={() => withSavedWorld(editor, "apply", () => apply())}
    >
      {hostedRoom.isApplying.value && <Icon name="busy" />}
      Apply
    </Button>
  );
}

const WHERE = { present: "has", absent: "is away, and has", chest: "holds" };

function Losses({ losses }: { losses: Loss[] }) {
  return (
    <>
      <p>Your draft no longer has these items.</p>
      <ul class="stack">
        {losses.map(({ item, holder, where }, index) => (
          <li key={index} class="note warn">
            <strong>
              <bdi>
                {where === "chest" ? holder.replace(/^./u, (first) => first.toUpperCase()) : holder}
              </bdi>
            </strong>{" "}
            {WHERE[where]} <bdi>{item}</bdi>.
          </li>
        ))}
      </ul>
      <p>
        To let them keep an item, undo its removal before you apply. Afterwards, Undo returns it
        only to where the world first put it.
      </p>
    </>
  );
}
