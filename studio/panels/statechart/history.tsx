import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { clamp } from "../../math/geometry";
import type { FrameId, StatechartPanel } from "../../python/messages";
import type { Playhead } from "../../session/playhead";
import { counted, number } from "../../ui/format";
import { Pairs } from "../../ui/pairs";
import { TickLink } from "../shared/tick-link";
import { Part } from "./part";
import { Glyph, Ring } from "./ring";

interface HistoryProps {
  chart: StatechartPanel;
  playhead: Playhead;
}

export function History({ chart, playhead }: HistoryProps) {
  const { ring, ring_count: count, ring_capacity: capacity, cursor } = chart;
  const [chosen, choose] = useState<number | null>(null);
  const depth = clamp(chosen ?? cursor ?? 0, 0, ring.length - 1);
  const frame = ring[depth] ?? chart.frame;
  const summary = capacity > 0 ? `${number(count)} of ${counted(capacity, "frame")}` : "no ring";
  return (
    <Part title="History" summary={summary}>
      <div class="wrap-line history">
        {capacity > 0 && <Ring chart={chart} depth={depth} onChoose={choose} />}
        {frame ? <Frame frame={frame} depth={depth} /> : <p class="aside">Nothing is committed.</p>}
      </div>
      {ring.length < count && (
        <p class="aside">Only the newest {number(ring.length)} frames can be chosen.</p>
      )}
      {ring.at(-1)?.epoch !== ring[0]?.epoch && (
        <Key glyph={<rect class="earlier" x={-5} y={-5} width={10} height={10} rx={2} />}>
          <b>Earlier epoch:</b> from before the last rewind
        </Key>
      )}
      {cursor !== null && (
        <Key glyph={<Glyph name="cursor" />}>
          <b>Preview</b> of {depthInWords(cursor)}
        </Key>
      )}
      <Key glyph={<Glyph name="persisted" />}>
        <b>Persisted</b> <Persisted chart={chart} playhead={playhead} />
      </Key>
    </Part>
  );
}

function depthInWords(depth: number): string {
  return depth === 0 ? "the current frame" : `${counted(depth, "frame")} back`;
}

function Frame({ frame, depth }: { frame: FrameId; depth: number }) {
  const { revision, epoch, origin, tick } = frame;
  return (
    <Pairs
      pairs={[
        ["Frame", depth === 0 ? "current" : `${number(depth)} back`],
        ["Revision", number(revision)],
        ["Epoch", number(epoch)],
        ["Origin", origin === null ? "a tick" : `rewind to revision ${number(origin)}`],
        ["Actor's tick", number(tick)],
      ]}
    />
  );
}

function Persisted({ chart: { persisted, ring_capacity }, playhead }: HistoryProps) {
  if (!persisted) return <>in no checkpoint up to this tick.</>;
  const { checkpoint, frame, depth } = persisted;
  const place = depth === null ? "No longer in the ring" : `In the ring, ${depthInWords(depth)}`;
  const what = frame
    ? `revision ${number(frame.revision)}, epoch ${number(frame.epoch)}`
    : "no committed frame";
  return (
    <>
      at <TickLink tick={checkpoint} onChoose={(tick) => playhead.stopAt(tick)} />: {what}
      {frame && ring_capacity > 0 && <div class="aside">{place}</div>}
    </>
  );
}

function Key({ glyph, children }: { glyph: ComponentChildren; children: ComponentChildren }) {
  return (
    <div class="line ring-key">
      <svg viewBox="-6 -6 12 12" aria-hidden="true">
        {glyph}
      </svg>
      <div>{children}</div>
    </div>
  );
}
