import { useMemo } from "preact/hooks";
import type { Watch } from "../model/watches";
import { WatchValue } from "../panels/watches";
import { useCanvas } from "../ui/canvas";
import { keyOf } from "../ui/key-of";
import { shadeDiffering } from "./paint-ruler";
import { SeriesPainter } from "./paint-series";
import { Needle, type Parts, Tooltip, useScrubbing, watchedAt } from "./scrubbing";

/** The watches as the main view of a program that draws nothing. They zoom with the timeline. */
export function Plots({ viewing, window: shared }: Parts) {
  const window = useMemo(() => shared.twin(), []);
  return (
    <section class="plots" aria-label="Plots" tabIndex={0}>
      {viewing.watches.plotted.map((watch) => (
        <Plot key={keyOf(watch)} viewing={viewing} window={window} watch={watch} />
      ))}
    </section>
  );
}

function Plot({ viewing, window, watch }: Parts & { watch: Watch }) {
  const { label, as_truth } = watch.question;
  const canvas = useCanvas((context, size) => {
    window.width = size.width;
    shadeDiffering(context, size, window, viewing);
    new SeriesPainter(context, window, watch).paintPlot(size);
  });
  const tip = useScrubbing(canvas, { viewing, window }, ({ x }) => watchedAt(watch, window, x));
  return (
    <figure class={as_truth ? "plot truth" : "plot"}>
      <figcaption class="watch-head">
        <WatchValue viewing={viewing} watch={watch} />
      </figcaption>
      <div class="lane-area">
        <canvas ref={canvas} role="img" aria-label={`${label} over the run`} />
        <Needle viewing={viewing} window={window} />
      </div>
      <Tooltip tip={tip} />
    </figure>
  );
}
