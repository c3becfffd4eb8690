// Playing the world that is being edited, and the progress that is kept of it.
import { useSignal } from "@preact/signals";
import { useEffect, useLayoutEffect } from "preact/hooks";
import { number } from "../../ui/format";
import { Icon } from "../../ui/icon";
import { showReel } from "../navigation";
import { withSavedWorld } from "../panels/dialogs";
import type { Progress } from "../state/draft-store";
import { complain, dismiss, report, tell } from "../state/notices";
import type { Workshop } from "../state/workshop";
import type { Bench } from "../state/world-editor";
import { Playtest } from "./playtest";
import { PlayScreen } from "./screen";

interface Props {
  workshop: Workshop;
  bench: Bench;
}

const progressKey = (bench: Bench) => `progress of ${bench.saved.value.name}` as const;

export function PlayButtons({ workshop, bench }: Props) {
  const progress = useSignal<Progress | undefined>(undefined);
  const isStarting = useSignal(false);
  useEffect(() => {
    bench.drawer.read(progressKey(bench)).then((kept) => (progress.value = kept));
  }, [bench]);

  const start = async (from?: Progress) => {
    dismiss();
    isStarting.value = true;
    await bench.inTurn(async () => {
      const answer = await bench.counter.ask({ kind: "start-play" }, from && new Blob([from.reel]));
      workshop.playtest.value = new Playtest(bench.counter, answer.get("play-start"));
    });
    isStarting.value = false;
  };
  const play = (from?: Progress) => withSavedWorld(bench, "play", () => start(from));
  return (
    <>
      {progress.value && (
        <button
          type="button"
          title={`Play on from tick ${number(progress.value.tick)}`}
          disabled={isStarting.value}
          onClick={() => play(progress.value)}
        >
          Continue from saved progress
        </button>
      )}
      <button
        type="button"
        class={workshop.hosting ? undefined : "primary"}
        title="Play the saved world in this page, and record it"
        disabled={isStarting.value}
        onClick={() => play()}
      >
        <Icon name={isStarting.value ? "busy" : "play"} />
        Play
      </button>
    </>
  );
}

export function OwnWorld({ workshop, bench, playtest }: Props & { playtest: Playtest }) {
  const saveProgress = async () => {
    const { data } = await bench.counter.ask({ kind: "ask-progress" });
    const progress = { reel: data.buffer, tick: playtest.tick.value };
    if (await bench.drawer.write({ [progressKey(bench)]: progress })) tell("Progress is saved.");
    else complain("The browser has not stored the progress.");
  };
  const onEnd = (reel: File | null) => {
    if (reel) showReel(reel);
    workshop.playtest.value = null;
  };
  // The browser's Back button ends it too.
  const tidyUp = () => {
    playtest.finish().catch(report);
    workshop.playtest.value = null;
    bench.show();
  };
  useLayoutEffect(() => tidyUp, []);
  return (
    <PlayScreen
      playtest={playtest}
      onEnd={onEnd}
      nameOf={(id) => bench.objects.value.get(id)?.name}
    >
      <button
        type="button"
        onClick={() => {
          // The keys belong to the room again.
          document.querySelector<HTMLElement>(".playtest canvas")?.focus();
          saveProgress().catch(report);
        }}
      >
        Save progress
      </button>
    </PlayScreen>
  );
}
