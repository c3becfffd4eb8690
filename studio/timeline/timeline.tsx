import { type ReadonlySignal, type Signal, useSignal, useSignalEffect } from "@preact/signals";
import { useMemo, useRef } from "preact/hooks";
import { helpIsOpen } from "../keys";
import { clamp } from "../model/search";
import type { Viewing } from "../model/viewing";
import { useCanvas } from "../ui/canvas";
import { number, shorten } from "../ui/format";
import { type Point, useGestures } from "../ui/gestures";
import { IconButton } from "../ui/icon";
import { theme } from "../ui/theme";
import { LANE_HEIGHT, type Lane } from "./lanes";
import { type Hit, LanePainter } from "./paint-lanes";
import { paintRuler } from "./paint-ruler";
import { Transport } from "./transport";
import { INSET, TickWindow } from "./window";

const ZOOM_STEP = 2;
const CONTROLS_HEIGHT = 70;

interface Parts {
  viewing: Viewing;
  window: TickWindow;
}

interface Tip extends Point {
  text: string;
}

type LaneList = ReadonlySignal<Lane[]>;

/** Room for every lane, up to a third of the window. */
export function heightFor(lanes: number): number {
  return Math.min(
    CONTROLS_HEIGHT + lanes * LANE_HEIGHT,
    Math.max(176, Math.round(innerHeight / 3.2)),
  );
}

export function Timeline({ viewing, lanes }: { viewing: Viewing; lanes: LaneList }) {
  const { playhead } = viewing;
  const window = useMemo(() => new TickWindow(playhead.first, playhead.last), []);
  useSignalEffect(() => window.reveal(playhead.tick.value));
  const zoom = (factor: number) => window.zoom(factor, playhead.tick.value);
  return (
    <section class="timeline" aria-label="Timeline">
      <div class="transport">
        <Transport viewing={viewing} />
        <div class="timeline-tools">
          <IconButton icon="minus" label="Show more ticks" onClick={() => zoom(1 / ZOOM_STEP)} />
          <IconButton icon="plus" label="Show fewer ticks" onClick={() => zoom(ZOOM_STEP)} />
          <IconButton icon="fit" label="Show all ticks" onClick={() => window.fit()} />
          <IconButton icon="help" label="Keys" onClick={() => (helpIsOpen.value = true)} />
        </div>
      </div>
      <div class="lane-scroller" tabIndex={0}>
        <Ruler viewing={viewing} window={window} />
        <Lanes viewing={viewing} window={window} lanes={lanes} />
      </div>
    </section>
  );
}

function Ruler({ viewing, window }: Parts) {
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
        <Needle viewing={viewing} window={window} />
      </div>
    </div>
  );
}

function Lanes({ viewing, window, lanes }: Parts & { lanes: LaneList }) {
  const { playhead, divergedAt } = viewing;
  const hits = useRef<Hit[][]>([]);
  const tip = useSignal<Tip | null>(null);

  const canvas = useCanvas((context, size) => {
    window.width = size.width;
    if (divergedAt.value !== null) {
      const left = Math.max(0, window.xOf(divergedAt.value));
      context.fillStyle = theme.value.bad;
      context.globalAlpha = 0.08;
      context.fillRect(
        left,
        0,
        Math.max(0, Math.min(size.width, window.xOf(playhead.last)) - left),
        size.height,
      );
      context.globalAlpha = 1;
    }
    hits.current = lanes.value.map((lane) => {
      const painter = new LanePainter(context, window, theme.value);
      painter.paint(lane);
      context.translate(0, LANE_HEIGHT);
      return painter.hits;
    });
  });
  const hitAt = ({ x, y }: Point) =>
    hits.current[Math.floor(y / LANE_HEIGHT)]?.findLast((hit) => hit.left <= x && x <= hit.right);
  const goTo = (at: Point) => playhead.seek(hitAt(at)?.tick ?? window.tickAt(at.x));
  useGestures(canvas, {
    press: goTo,
    tap: goTo,
    drag: ({ x }) => playhead.seek(window.tickAt(clamp(x, INSET, window.width - INSET))),
    pan: (by) => window.pan(by.x),
    zoom: ({ x }, factor) => window.zoom(factor, window.tickAt(x)),
    hover: (at) => {
      const [hit, corner] = [at && hitAt(at), canvas.current?.getBoundingClientRect()];
      tip.value =
        at && hit && corner
          ? { x: corner.left + at.x, y: corner.top + at.y, text: hit.text }
          : null;
    },
  });

  return (
    <div class="lane-row" style={{ height: `${lanes.value.length * LANE_HEIGHT}px` }}>
      <ul class="lane-labels">
        {lanes.value.map(({ label }, index) => (
          <li key={index} class="lane-label" title={label}>
            {label}
          </li>
        ))}
      </ul>
      <div class="lane-area">
        <canvas ref={canvas} role="img" aria-label="What happened when, one lane for each label" />
        <Needle viewing={viewing} window={window} />
      </div>
      <Tooltip tip={tip} />
    </div>
  );
}

function Needle({ viewing, window }: Parts) {
  const { from, length } = window.range.value;
  const share = (viewing.playhead.tick.value - from) / length;
  return (
    <div class="needle" style={{ left: `calc(${INSET}px + (100% - ${2 * INSET}px) * ${share})` }} />
  );
}

function Tooltip({ tip }: { tip: Signal<Tip | null> }) {
  if (!tip.value) return null;
  const { x, y, text } = tip.value;
  const side = x < innerWidth / 2 ? { left: `${x}px` } : { right: `${innerWidth - x}px` };
  return (
    <div class="tooltip" role="tooltip" style={{ ...side, bottom: `${innerHeight - y + 12}px` }}>
      {shorten(text, 240)}
    </div>
  );
}
