import { useSignal } from "@preact/signals";
import { Button } from "../ui/buttons";
import { Dialog } from "../ui/dialog";
import { useExpiry } from "../ui/expiry";
import { saveFile } from "../ui/save";
import type { OwnerActions } from "./actions";
import type { OwnerApi, Recording } from "./api";
import type { RoomPoller } from "./room-poller";

const TICKET_MS = 60_000; // as in room/host/downloads.py

interface SharingProps {
  recording: Recording;
  noun: "take" | "series";
  poller: RoomPoller;
  actions: OwnerActions;
}

/** The two ways to get at a verified take or a series. */
export function Sharing({ recording, noun, poller, actions }: SharingProps) {
  const handedOver = useSignal<string | null>(null);
  const isExplaining = useSignal(false);
  useExpiry(handedOver, () => TICKET_MS);
  const replay = async (api: OwnerApi) => {
    handedOver.value = (await api.handOver(recording)).href;
    // A tab with an opener would get a copy of this one's storage, and so of the key.
    open(handedOver.value, "_blank", "noopener");
  };
  const download = async (api: OwnerApi) => saveFile(await api.download(recording));
  const replayOrExplain = () => {
    if (poller.room.value?.studio_lacks_operator) isExplaining.value = true;
    else actions.run(replay);
  };
  const replayAnyway = () => {
    isExplaining.value = false;
    actions.run(replay);
  };
  return (
    <>
      <Button icon="play" disabled={actions.isDisabled} onClick={replayOrExplain}>
        Replay in studio
      </Button>
      <Button icon="download" disabled={actions.isDisabled} onClick={() => actions.run(download)}>
        Download {noun}
      </Button>
      {isExplaining.value && (
        <Dialog title="The studio lacks your operator" onClose={() => (isExplaining.value = false)}>
          <div class="padded owner-advice">
            <p>
              It cannot replay this {noun} without the operator's source. Start the host with{" "}
              <code>--publish-operator</code>, which lets anybody read that source.
            </p>
            <p>
              To keep it private, download the {noun} and run{" "}
              <code>tickreel studio FILE --program OPERATOR</code>.
            </p>
            <Button class="at-end" onClick={replayAnyway}>
              Open it without the operator
            </Button>
          </div>
        </Dialog>
      )}
      {handedOver.value && (
        <p class="aside owner-handoff">
          If no tab opened,{" "}
          <a href={handedOver.value} target="_blank" rel="noopener">
            open the studio
          </a>
          . The link works once.
        </p>
      )}
    </>
  );
}
