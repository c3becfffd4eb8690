import { type ReadonlySignal, useComputed, useSignalEffect } from "@preact/signals";
import { useRef } from "preact/hooks";
import type { Point } from "../math/geometry";
import { IconButton } from "../ui/buttons";
import { useCanvas } from "../ui/canvas";
import { number } from "../ui/format";
import { useGestures } from "../ui/gestures";
import { theme } from "../ui/theme";
import { FilmProgress } from "./film-progress";
import { LaneLabels } from "./lane-labels";
import { LaneScroller } from "./lane-scroller";
import { heightOf, type Lane } from "./lanes";
import { type Hit, LanePainter } from "./paint-lanes";
import { paintRuler, shadeDiffering } from "./paint-ruler";
import { PlayheadLine, type TimelineProps, Tooltip, useScrubbing, watchedAt } from "./scrubbing";
import { Slider } from "./slider";
import { Transport } from "./transport";

const ZOOM_STEP = 2;

type WithLanes = TimelineProps & { lanes: ReadonlySignal<Lane[]> };

/** A watch's label may take two lines, and be of any length. */
function longestLabel(lanes: Lane[]): number {
  return Math.max(0, ...lanes.map((lane) => (lane.kind === "spans" ? lane.label.length : 0)));
}

export function Timeline({ viewing, window, lanes, onHelp }: WithLanes & { onHelp(): void }) {
  const { playhead } = viewing;
  useSignalEffect(() => window.reveal(playhead.tick.value));
  const zoom = (factor: number) => window.zoom(factor, playhead.tick.value);
  const letters = useComputed(() => longestLabel(lanes.value)).value;
  return (
    <section class="timeline" aria-label="Timeline" style={{ "--label-letters": letters }}>
      <FilmProgress viewing={viewing} />
      <div class="transport">
        <Transport viewing={viewing} />
        <div class="timeline-tools">
          <IconButton icon="minus" label="Show more ticks" onClick={() => zoom(1 / ZOOM_STEP)} />
          <IconButton icon="plus" label="Show fewer ticks" onClick={() => zoom(ZOOM_STEP)} />
          <IconButton icon="fit" label="Show all ticks" onClick={() => window.fit()} />
          <IconButton icon="help" label="Keys" onClick={onHelp} />
        </div>
      </div>
      <div class="lane-row overview">
        <span class="lane-label">Whole run</span>
        <Slider viewing={viewing} />
      </div>
      <LaneScroller lanes={lanes.value}>
        <Ruler viewing={viewing} window={window} />
        <Lanes viewing={viewing} window={window} lanes={lanes} />
      </LaneScroller>
    </section>
  );
}

function Ruler({ viewing, window }: TimelineProps) {
  const { playhead, checkedUpTo, divergedAt } = viewing;
  const canvas = useCanvas((context, size) => {
    window.width = size.width;
    paintRuler(context, size, window, viewing);
  });
  useGestures(canvas, {
    tap: ({ x }) => playhead.seek(window.tickAt(x)),
    drag: ({ x }, by) => (window.isZoomed ? window.pan(by.x) : playhead.seek(window.tickAt(x))),
    pan: (by) => window.pan(by.x),
    zoom: ({ x }, factor) => window.zoom(factor, window.tickAt(x)),
  });
  const diverged =
    divergedAt.value === null ? "" : `, diverged at tick ${number(divergedAt.value)}`;
  return (
    <div class="lane-row ruler">
      <span class="lane-label">Checked</span>
      <div class="lane-area">
        <canvas
          ref={canvas}
          role="img"
          aria-label={`Checked up to tick ${number(checkedUpTo.value)}${diverged}`}
        />
        <PlayheadLine viewing={viewing} window={window} />
      </div>
    </div>
  );
}

function Lanes({ viewing, window, lanes }: WithLanes) {
  const hits = useRef<Hit[][]>([]);
  const canvas = useCanvas((context, size) => {
    window.width = size.width;
    shadeDiffering(context, size, window, viewing);
    hits.current = lanes.value.map((lane) => {
      const painter = new LanePainter(context, window, theme.value);
      painter.paint(lane);
      context.translate(0, heightOf(lane));
      return painter.hits;
    });
  });
  const pointedAt = ({ x, y }: Point) => {
    let bottom = 0;
    for (const [index, lane] of lanes.value.entries()) {
      bottom += heightOf(lane);
      if (y >= bottom) continue;
      if (lane.kind === "curve") return watchedAt(lane.watch, window, x);
      return hits.current[index]?.findLast((hit) => hit.left <= x && x <= hit.right);
    }
  };
  const tip = useScrubbing(canvas, { viewing, window }, pointedAt);

  return (
    <div class="lane-row">
      <LaneLabels lanes={lanes.value} window={window} />
      <div class="lane-area">
        <canvas ref={canvas} role="img" aria-label="What happened when, one lane for each label" />
        <PlayheadLine viewing={viewing} window={window} />
      </div>
      <Tooltip tip={tip} />
    </div>
  );
}
