// Playing the world that is being edited, and the progress that is kept of it.
import { useSignal } from "@preact/signals";
import { useEffect, useLayoutEffect } from "preact/hooks";
import { Button } from "../../ui/buttons";
import { number } from "../../ui/format";
import { showReel } from "../navigation";
import { withSavedWorld } from "../panels/dialogs";
import type { Progress } from "../state/draft-store";
import { dismiss, showError, showFailure, showSuccess } from "../state/notices";
import type { Workshop } from "../state/workshop";
import type { WorldEditor } from "../state/world-editor";
import { Playtest } from "./playtest";
import { PlayScreen } from "./screen";

interface Props {
  workshop: Workshop;
  editor: WorldEditor;
}

const progressKey = (editor: WorldEditor) => `progress of ${editor.saved.value.name}` as const;

export function PlayButtons({ workshop, editor }: Props) {
  const progress = useSignal<Progress | undefined>(undefined);
  const isStarting = useSignal(false);
  useEffect(() => {
    editor.drafts.read(progressKey(editor)).then((kept) => (progress.value = kept));
  }, [editor]);

  const start = async (from?: Progress) => {
    dismiss();
    isStarting.value = true;
    await editor.enqueue(async () => {
      const answer = await editor.client.ask({ kind: "start-play" }, from && new Blob([from.reel]));
      workshop.playtest.value = new Playtest(editor.client, answer.get("play-start"));
    });
    isStarting.value = false;
  };
  const play = (from?: Progress) => withSavedWorld(editor, "play", () => start(from));
  return (
    <>
      {progress.value && (
        <Button
          title={`Play on from tick ${number(progress.value.tick)}`}
          disabled={isStarting.value}
          onClick={() => play(progress.value)}
        >
          Continue from saved progress
        </Button>
      )}
      <Button
        icon={isStarting.value ? "busy" : "play"}
        class={workshop.hostedRoom ? undefined : "primary"}
        title="Play the saved world in this page, and record it"
        disabled={isStarting.value}
        onClick={() => play()}
      >
        Play
      </Button>
    </>
  );
}

export function OwnWorld({ workshop, editor, playtest }: Props & { playtest: Playtest }) {
  const saveProgress = async () => {
    const { data } = await editor.client.ask({ kind: "ask-progress" });
    const progress = { reel: data.buffer, tick: playtest.tick.value };
    if (await editor.drafts.write({ [progressKey(editor)]: progress }))
      showSuccess("Progress is saved.");
    else showError("The browser has not stored the progress.");
  };
  const onEnd = (reel: File | null) => {
    if (reel) showReel(reel);
    workshop.playtest.value = null;
  };
  // The browser's Back button ends it too.
  const tidyUp = () => {
    playtest.finish().catch(showFailure);
    workshop.playtest.value = null;
    editor.show();
  };
  useLayoutEffect(() => tidyUp, []);
  return (
    <PlayScreen
      playtest={playtest}
      onEnd={onEnd}
      nameOf={(id) => editor.objects.value.get(id)?.name}
    >
      <Button
        onClick={() => {
          // The keys belong to the room again.
          document.querySelector<HTMLElement>(".playtest canvas")?.focus();
          saveProgress().catch(showFailure);
        }}
      >
        Save progress
      </Button>
    </PlayScreen>
  );
}
