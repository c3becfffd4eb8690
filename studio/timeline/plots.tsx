import { useMemo } from "preact/hooks";
import { FilmCoverage } from "../panels/shared/film-coverage";
import { WatchValue } from "../panels/watches";
import type { Watch } from "../session/watch";
import { useCanvas } from "../ui/canvas";
import { shorten } from "../ui/format";
import { colorOfText } from "./paint-bars";
import { CurvePainter } from "./paint-curve";
import { shadeDiffering } from "./paint-ruler";
import { PlayheadLine, type TimelineProps, Tooltip, useScrubbing, watchedAt } from "./scrubbing";

const MOST_KEYS = 6;

/** The curves as the main view of a program without a map. They zoom with the timeline. */
export function Plots({ viewing, window: shared }: TimelineProps) {
  const window = useMemo(() => shared.twin(), []);
  return (
    <section class="fill plots" aria-label="Plots" tabIndex={0}>
      {viewing.curves.value.map((watch) => (
        <Plot key={watch} viewing={viewing} window={window} watch={watch} />
      ))}
      {viewing.plots.all.value.length > 0 && <FilmCoverage viewing={viewing} />}
    </section>
  );
}

function Plot({ viewing, window, watch }: TimelineProps & { watch: Watch }) {
  const { label, as_truth } = watch.request;
  const canvas = useCanvas((context, size) => {
    window.width = size.width;
    shadeDiffering(context, size, window, viewing);
    new CurvePainter(context, window, watch).paintPlot(size);
  });
  const axis = useCanvas((context, size) =>
    new CurvePainter(context, window, watch).paintAxis(size),
  );
  const tip = useScrubbing(canvas, { viewing, window }, ({ x }) => watchedAt(watch, window, x));
  return (
    <figure class={as_truth ? "plot truth" : "plot"}>
      <figcaption class="watch-head">
        <WatchValue viewing={viewing} watch={watch}>
          <Legend watch={watch} />
        </WatchValue>
      </figcaption>
      <div class="plot-body">
        <canvas ref={axis} class="plot-axis" />
        <div class="lane-area">
          <canvas ref={canvas} role="img" aria-label={`${label} over the run`} />
          <PlayheadLine viewing={viewing} window={window} />
        </div>
      </div>
      <Tooltip tip={tip} />
    </figure>
  );
}

/** Names the colours of a few values, such as nan among numbers, whose bars may be too thin to. */
function Legend({ watch: { curve } }: { watch: Watch }) {
  curve.reached.value;
  const { texts } = curve;
  if (texts.length < 1 || texts.length > MOST_KEYS) return null;
  if (texts.some((text) => text === "True" || text === "False")) return null;
  return (
    <span class="legend aside">
      {texts.map((text, index) => (
        <span key={text} class="clip">
          <span class="dot" style={{ color: colorOfText(index) }} />
          {shorten(text, 16)}
        </span>
      ))}
    </span>
  );
}
