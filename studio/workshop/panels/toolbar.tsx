import { session } from "../../session/open-reel";
import { Icon, IconButton } from "../../ui/icon";
import { showHome, showStudio } from "../navigation";
import { PlayButtons } from "../play/own-world";
import type { Workshop } from "../state/workshop";
import type { Bench } from "../state/world-editor";
import { ask, withSavedWorld } from "./dialogs";
import { ApplyButton, LiveState } from "./hosted";
import { TitleBar } from "./title-bar";
import { WorldChoice } from "./worlds";

export function Toolbar({ workshop, bench }: { workshop: Workshop; bench: Bench }) {
  const { name, undo, redo } = bench.saved.value;
  const { hosting } = workshop;
  return (
    <TitleBar world={name} onLeave={showHome}>
      <div class="history-buttons">
        <IconButton
          icon="undo"
          label={undo ? `Undo: ${undo}` : "Undo"}
          disabled={undo === null}
          onClick={() => bench.undo()}
        />
        <IconButton
          icon="redo"
          label={redo ? `Redo: ${redo}` : "Redo"}
          disabled={redo === null}
          onClick={() => bench.redo()}
        />
      </div>
      {hosting && <LiveState hosting={hosting} bench={bench} />}
      <div class="workshop-actions">
        {hosting && (
          <a class="button" href={hosting.ownerPage}>
            Owner's page
          </a>
        )}
        {session.value && (
          <button type="button" title={session.value.source.name} onClick={showStudio}>
            Last reel
          </button>
        )}
        <button
          type="button"
          onClick={() => ask("Open a world", <WorldChoice workshop={workshop} />)}
        >
          Open
        </button>
        <button
          type="button"
          onClick={() => withSavedWorld(bench, "download", () => bench.download())}
        >
          <Icon name="download" />
          Download world
        </button>
        <PlayButtons workshop={workshop} bench={bench} />
        {hosting && <ApplyButton workshop={workshop} hosting={hosting} bench={bench} />}
      </div>
    </TitleBar>
  );
}
