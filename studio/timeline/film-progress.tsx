import { useComputed } from "@preact/signals";
import type { Viewing } from "../session/viewing";
import { Button } from "../ui/buttons";
import { number } from "../ui/format";
import { Sentence } from "../ui/sentence";

const REST = {
  waiting: "The rest follows the verdict.",
  running: "The rest is being drawn.",
  stopped: "",
  done: "",
};

/** Says how much of a long reel has been drawn, until all of it has. */
export function FilmProgress({ viewing: { film, filmReplay, playhead } }: { viewing: Viewing }) {
  const drawn = useComputed(() => Math.max(film.drawnUpTo(), filmReplay.reached.value));
  if (!filmReplay.isNeeded) return null;
  const phase = filmReplay.phase.value;
  return (
    <div class="line notice film-progress">
      <span>
        Actors, spans and plots are known up to tick {number(drawn.value)} of{" "}
        {number(playhead.last)}. <Sentence text={filmReplay.problem.value ?? REST[phase]} />
      </span>
      {phase === "running" && <Button onClick={() => filmReplay.stop()}>Stop drawing</Button>}
      {phase === "stopped" && <Button onClick={() => filmReplay.run()}>Draw the rest</Button>}
    </div>
  );
}
