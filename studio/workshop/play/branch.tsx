// "Play from here": the open reel's room, from the playhead on.
import { useSignal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { Stopped } from "../../python/client";
import type { Session } from "../../session/session";
import { errand } from "../../session/workshop-mode";
import { showReel } from "../navigation";
import { explainEnd, Halt, Waiting } from "../panels/status-pages";
import { Counter, Refused } from "../state/client";
import { Playtest } from "./playtest";
import { PlayScreen } from "./screen";

export function Branch({ session }: { session: Session }) {
  const counter = useMemo(() => new Counter(), []);
  const playtest = useSignal<Playtest | null>(null);
  const problem = useSignal<string | null>(null);
  useEffect(() => {
    branch(counter, session).then(
      (started) => (playtest.value = started),
      (error) => {
        if (!(error instanceof Refused || error instanceof Stopped)) throw error;
        problem.value = error instanceof Stopped ? explainEnd(error) : error.message;
      },
    );
    return () => counter.worker.end();
  }, []);

  const leave = () => (errand.value = null);
  const back = (
    <button type="button" onClick={leave}>
      Back to the reel
    </button>
  );
  const text = counter.failure.value ? explainEnd(counter.failure.value) : problem.value;
  if (text !== null) {
    return (
      <Halt title="This reel cannot be played on" text={text}>
        {back}
      </Halt>
    );
  }
  if (!playtest.value) return <Waiting text="Running the room up to the playhead…">{back}</Waiting>;
  const name = `${session.source.name.replace(/(-branch)?\.reel$/i, "")}-branch.reel`;
  const onEnd = (reel: File | null) => (reel ? showReel(new File([reel], name)) : leave());
  return <PlayScreen playtest={playtest.value} onEnd={onEnd} />;
}

async function branch(counter: Counter, { source, viewing }: Session): Promise<Playtest> {
  const tick = viewing.value?.playhead.tick.value ?? 0;
  const focus = viewing.value?.focus;
  const traveler = focus?.actor.value ?? focus?.following.value;
  await counter.worker.open(source);
  // Without stored states, it replays from the start, and the user can leave meanwhile.
  counter.worker.allowSilence(Infinity);
  const answer = await counter.ask({ kind: "branch", tick, traveler });
  return new Playtest(counter, answer.get("play-start"));
}
