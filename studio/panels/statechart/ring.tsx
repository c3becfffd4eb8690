import { clamp } from "../../math/geometry";
import type { StatechartPanel } from "../../python/messages";
import { number } from "../../ui/format";

const HALF = 66;
const [INNER, OUTER] = [37, 51];
// More slots than this are too thin to tell apart, and are drawn as one band.
const MOST_SLOTS = 72;

interface RingProps {
  chart: StatechartPanel;
  depth: number;
  onChoose(depth: number): void;
}

/** The current frame is at the top, and older ones follow against the clock. */
export function Ring({ chart, depth, onChoose }: RingProps) {
  const { ring, ring_count: count, ring_capacity: capacity, cursor } = chart;
  const deepest = Math.max(0, ring.length - 1);
  const persisted = chart.persisted?.depth ?? null;
  const turn = (at: number) => `rotate(${(-360 * at) / capacity})`;
  const choose = (at: number) => onChoose(clamp(at, 0, deepest));

  const onKeyDown = (event: KeyboardEvent) => {
    const [older, newer] = [depth + 1, depth - 1];
    const moves = { ArrowRight: older, ArrowUp: older, ArrowLeft: newer, ArrowDown: newer };
    const wanted = { ...moves, Home: 0, End: deepest }[event.key];
    if (wanted === undefined) return;
    event.preventDefault();
    choose(wanted);
  };
  const onPointer = (event: PointerEvent) => {
    if (event.buttons !== 1) return;
    const { x, y, width, height } = (event.currentTarget as Element).getBoundingClientRect();
    const angle = Math.atan2(x + width / 2 - event.clientX, y + height / 2 - event.clientY);
    choose(Math.round((angle / (2 * Math.PI) + 1) * capacity) % capacity);
  };

  return (
    <div
      class="ring"
      role="slider"
      tabIndex={0}
      aria-label="Depth in the history"
      aria-valuemin={0}
      aria-valuemax={deepest}
      aria-valuenow={depth}
      aria-valuetext={`${depth} back, revision ${ring[depth]?.revision ?? "none"}`}
      onKeyDown={onKeyDown}
      onPointerDown={onPointer}
      onPointerMove={onPointer}
    >
      <svg viewBox={`${-HALF} ${-HALF} ${2 * HALF} ${2 * HALF}`} aria-hidden="true">
        {capacity > MOST_SLOTS ? <Band chart={chart} /> : <Slots chart={chart} />}
        {count > 0 && (
          <path class="chosen" d={sector(depth, depth + 1, capacity, INNER - 3, OUTER + 3)} />
        )}
        {persisted !== null && (
          <g transform={`${turn(persisted)} translate(0 ${-OUTER - 9}) ${turn(-persisted)}`}>
            <Glyph name="persisted" />
          </g>
        )}
        {cursor !== null && (
          <g transform={`${turn(cursor)} translate(0 ${-INNER + 8})`}>
            <Glyph name="cursor" />
          </g>
        )}
        <text class="ring-count" y={-5}>
          {number(count)}
        </text>
        <text y={11}>of {number(capacity)}</text>
      </svg>
    </div>
  );
}

export function Glyph({ name }: { name: "persisted" | "cursor" }) {
  return <path class={name} d={name === "cursor" ? "M0-4 4.5 4h-9z" : "M0-5 5 0 0 5-5 0z"} />;
}

function Slots({ chart: { ring, ring_capacity: capacity } }: { chart: StatechartPanel }) {
  return Array.from({ length: capacity }, (_, at) => {
    const frame = ring[at];
    const kind = !frame ? "free" : frame.epoch === ring[0]?.epoch ? "kept" : "kept earlier";
    return <path key={at} class={`slot ${kind}`} d={sector(at, at + 1, capacity)} />;
  });
}

function Band({ chart: { ring, ring_count, ring_capacity } }: { chart: StatechartPanel }) {
  const earlier = ring.findIndex(({ epoch }) => epoch !== ring[0]?.epoch);
  const inEpoch = earlier < 0 ? ring_count : earlier;
  return (
    <>
      <path class="kept" d={sector(0, inEpoch, ring_capacity)} />
      <path class="kept earlier" d={sector(inEpoch, ring_count, ring_capacity)} />
      <path class="free" d={sector(ring_count, ring_capacity, ring_capacity)} />
    </>
  );
}

/** The slots from one depth up to another. Each edge is two arcs, as one cannot be a whole circle. */
function sector(from: number, to: number, capacity: number, inner = INNER, outer = OUTER): string {
  const point = (depth: number, radius: number) => {
    const angle = (2 * Math.PI * (depth - 0.5)) / capacity;
    return `${-radius * Math.sin(angle)} ${-radius * Math.cos(angle)}`;
  };
  const arc = (radius: number, sweep: number, end: number) =>
    [(from + to) / 2, end].map((at) => `A${radius} ${radius} 0 0 ${sweep} ${point(at, radius)}`);
  const edges = [...arc(outer, 0, to), `L${point(to, inner)}`, ...arc(inner, 1, from)];
  return `M${point(from, outer)}${edges.join("")}z`;
}
