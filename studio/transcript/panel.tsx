import { useSignal } from "@preact/signals";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { countUpTo, lastUpTo } from "../math/search";
import type { TranscriptLine } from "../python/messages";
import type { Viewing } from "../session/viewing";
import { number } from "../ui/format";
import { marked } from "../ui/marked";
import { MatchSteps } from "../ui/match-steps";
import { SearchBox } from "../ui/search-box";
import { VirtualList } from "../ui/virtual-list";
import { type Row, Rows } from "./rows";
import "../styles/transcript.css";

const ROW_HEIGHT = 20;
const FEWEST_COLUMNS = 12;
// The gaps around the ticks, and the scroll bar.
const SPARE_COLUMNS = 6;

export function TranscriptPanel({ viewing }: { viewing: Viewing }) {
  const { transcript } = viewing.verification;
  const { lines } = transcript;
  const [count, matches] = [transcript.count.value, transcript.matches.value];
  const tick = viewing.playhead.tick.value;
  const digits = number(viewing.outline.last_tick + 1).length;
  const [ruler, width] = useWidthInLetters();
  const columns = Math.max(FEWEST_COLUMNS, width - digits - SPARE_COLUMNS);
  const rows = useMemo(() => new Rows(columns), [columns]);
  if (width > 0) rows.catchUp(lines);

  const tickOf = (index: number) => (lines[index] as TranscriptLine)[0];
  const printed = countUpTo(count, tickOf, tick);
  // The line that was clicked or found stays in sight for as long as the playhead stays.
  const chosen = useSignal<{ line: number; tick: number; row?: number } | null>(null);
  const held = chosen.value?.tick === tick ? chosen.value : null;
  const choose = (line: number, wanted: number, row?: number) => {
    viewing.playhead.stopAt(wanted);
    chosen.value = { line, tick: viewing.playhead.tick.value, row };
  };
  const find = (backwards: boolean) => {
    const from = held?.line ?? countUpTo(count, tickOf, tick - 1) - 0.5;
    const before = lastUpTo(matches, (line) => line, backwards ? from - 0.5 : from);
    const line = matches.at((backwards ? before : before + 1) % matches.length);
    if (line === undefined) return;
    const [at, text] = lines[line] as TranscriptLine;
    choose(line, transcript.pattern.value?.test(text) ? at : at + 1);
  };
  const lastRowOf = (line: number) => lastUpTo(rows.all, (row) => row.line, line);
  const place = held ? matches.indexOf(held.line) + 1 : 0;

  return (
    <section class="fill transcript" aria-label="Transcript" style={{ "--digits": digits }}>
      <div class="bar">
        <h2>Transcript</h2>
        <SearchBox label="Search the transcript" query={transcript.query} onEnter={find} />
        {transcript.query.value && (
          <MatchSteps count={matches.length} shown={place} onStep={find} />
        )}
      </div>
      <div class="transcript-ruler" ref={ruler} aria-hidden="true">
        <span>0000000000</span>
      </div>
      <VirtualList
        label="Lines"
        items={rows.all}
        rowHeight={ROW_HEIGHT}
        reveal={held ? (held.row ?? lastRowOf(held.line)) : Math.max(0, lastRowOf(printed - 1))}
        revealsOnResize
        keepsUp
        row={(row, index) => (
          <RowView
            row={row}
            line={lines[row.line] as TranscriptLine}
            startsTick={row.start === 0 && lines[row.line - 1]?.[0] !== tickOf(row.line)}
            playhead={tick}
            pattern={transcript.pattern.value}
            isFound={place > 0 && held?.line === row.line}
            onChoose={(wanted) => choose(row.line, wanted, index)}
          />
        )}
      />
      {transcript.isFull.value && (
        <p class="note warn">
          The transcript ends here, after {number(count)} lines. Later output is checked, but not
          shown.
        </p>
      )}
    </section>
  );
}

interface RowViewProps {
  row: Row;
  line: TranscriptLine;
  startsTick: boolean;
  playhead: number;
  pattern: RegExp | null;
  isFound: boolean;
  onChoose(tick: number): void;
}

function RowView({ row, line, startsTick, playhead, pattern, isFound, onChoose }: RowViewProps) {
  const [tick, text, typed] = line;
  const when = (at: number) => (at === playhead ? "now" : at > playhead ? "later" : "earlier");
  const typedHere = typed?.slice(
    Math.max(0, row.start - text.length),
    Math.max(0, row.end - text.length),
  );
  const onClick = ({ target }: MouseEvent) => {
    if (!getSelection()?.isCollapsed) return; // the text is being copied
    onChoose((target as Element).closest("kbd") ? tick + 1 : tick);
  };
  return (
    // biome-ignore lint/a11y: keys reach each tick by the playhead, and each line by the search
    <div class="transcript-row" data-when={when(tick)} data-found={isFound} onClick={onClick}>
      <span class="transcript-tick">{startsTick && number(tick)}</span>
      <samp>{marked(text.slice(row.start, row.end), pattern)}</samp>
      {(typedHere || (typed === "" && row.end === text.length)) && (
        <kbd data-when={when(tick + 1)} title={`Typed at tick ${number(tick + 1)}`}>
          {typedHere ? marked(typedHere, pattern) : "↵"}
        </kbd>
      )}
    </div>
  );
}

function useWidthInLetters() {
  const ruler = useRef<HTMLDivElement>(null);
  const letters = useSignal(0);
  useLayoutEffect(() => {
    const whole = ruler.current as HTMLElement;
    const observer = new ResizeObserver(() => {
      const ten = (whole.firstElementChild as Element).getBoundingClientRect().width;
      if (ten > 0) letters.value = Math.floor((whole.clientWidth * 10) / ten);
    });
    observer.observe(whole);
    return () => observer.disconnect();
  }, []);
  return [ruler, letters.value] as const;
}
