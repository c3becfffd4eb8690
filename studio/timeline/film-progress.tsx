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
export function FilmProgress({ viewing }: { viewing: Viewing }) {
  const { film, filmReplay, playhead, verification } = viewing;
  if (!verification.hasStoppedDrawing.value) return null;
  const phase = filmReplay.phase.value;
  const drawn = Math.max(film.drawnUpTo(), phase === "running" ? filmReplay.reached.value : 0);
  // A program may raise in the replay that draws, where it did not for the verifier.
  if (phase === "done" && drawn >= film.filmedUpTo()) return null;
  return (
    <div class="line notice film-progress">
      <span>
        Actors, spans and plots are known up to tick {number(drawn)} of {number(playhead.last)}.{" "}
        <Sentence text={filmReplay.problem.value ?? REST[phase]} />
      </span>
      {phase === "running" && <Button onClick={() => filmReplay.stop()}>Stop drawing</Button>}
      {phase === "stopped" && <Button onClick={() => filmReplay.run()}>Draw the rest</Button>}
    </div>
  );
}
