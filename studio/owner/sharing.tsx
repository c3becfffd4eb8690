import { useSignal, useSignalEffect } from "@preact/signals";
import { Button } from "../ui/buttons";
import { saveFile } from "../ui/save";
import type { OwnerActions } from "./actions";
import type { OwnerApi, Recording } from "./api";

const TICKET_MS = 60_000; // as in room/host/downloads.py

interface SharingProps {
  recording: Recording;
  noun: "take" | "series";
  actions: OwnerActions;
}

/** The two ways to get at a verified take or a series. */
export function Sharing({ recording, noun, actions }: SharingProps) {
  const handedOver = useSignal<string | null>(null);
  useSignalEffect(() => {
    if (handedOver.value === null) return;
    const timer = setTimeout(() => (handedOver.value = null), TICKET_MS);
    return () => clearTimeout(timer);
  });
  const replay = async (api: OwnerApi) => {
    handedOver.value = (await api.handOver(recording)).href;
    // A tab with an opener would get a copy of this one's storage, and so of the key.
    open(handedOver.value, "_blank", "noopener");
  };
  const download = async (api: OwnerApi) => saveFile(await api.download(recording));
  return (
    <>
      <Button icon="play" disabled={actions.isDisabled} onClick={() => actions.run(replay)}>
        Replay in studio
      </Button>
      <Button icon="download" disabled={actions.isDisabled} onClick={() => actions.run(download)}>
        Download {noun}
      </Button>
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
