import type { Moment } from "../python/messages";
import type { Source } from "../session/moments";
import type { Viewing } from "../session/viewing";
import { Button, IconButton } from "../ui/buttons";
import { number, shorten, shortNumber } from "../ui/format";
import { SearchBox } from "../ui/search-box";
import { VirtualList } from "../ui/virtual-list";
import { FilmCoverage } from "./shared/film-coverage";

const SOURCES: [Source, string][] = [
  ["episodes", "Episodes"],
  ["marks", "Marks"],
  ["notes", "Notes"],
  ["inputs", "Inputs"],
];
const ROW_HEIGHT = 42;
// About what fits on a row. A longer text is also shown whole, below the list.
const ROW_LETTERS = 40;

export function MomentList({ viewing }: { viewing: Viewing }) {
  const { moments, outline } = viewing;
  const [listed, current] = [moments.listed.value, moments.current.value];
  const atPlayhead = moments.previous.value < current ? listed[current] : undefined;
  return (
    <section class="fill moments" aria-label="Moments">
      <div class="bar">
        <h2>
          Moments <span class="aside">{number(listed.length)}</span>
        </h2>
        <IconButton
          icon="up"
          label="Previous moment"
          disabled={moments.previous.value < 0}
          onClick={() => moments.choosePrevious()}
        />
        <IconButton
          icon="down"
          label="Next moment"
          disabled={current + 1 >= listed.length}
          onClick={() => moments.chooseNext()}
        />
      </div>
      <div class="filters">
        <SearchBox
          label="Search moments"
          query={moments.query}
          onEnter={(backwards) => (backwards ? moments.choosePrevious() : moments.chooseNext())}
        />
        {SOURCES.filter(([source]) => moments.sources[source].value.length > 0).map(
          ([source, label]) => (
            <Button
              key={source}
              class="chip"
              aria-pressed={moments.enabled.value.includes(source)}
              onClick={() => moments.toggle(source)}
            >
              {label} {shortNumber(moments.sources[source].value.length)}
            </Button>
          ),
        )}
      </div>
      {listed.length === 0 ? (
        <p class="empty">{whyEmpty(viewing)}</p>
      ) : (
        <VirtualList
          label="In the order of their ticks"
          items={listed}
          rowHeight={ROW_HEIGHT}
          reveal={current}
          row={(moment, index) => (
            <MomentRow
              viewing={viewing}
              moment={moment}
              index={index}
              isCurrent={index === current}
            />
          )}
        />
      )}
      {atPlayhead && !viewing.playhead.playing.value && atPlayhead.text.length > ROW_LETTERS && (
        <p class="bottom-strip whole-moment" tabIndex={0}>
          {atPlayhead.text}
        </p>
      )}
      <FilmCoverage viewing={viewing} />
      {outline.more_inputs && (
        <p class="notice">
          Inputs are shown up to tick {number(outline.inputs.at(-1)?.[1] ?? 0)}; all are replayed.
        </p>
      )}
    </section>
  );
}

function whyEmpty({ moments, screen }: Viewing): string {
  if (moments.query.value.trim()) return "No moment matches. Try fewer words.";
  const isHiding = SOURCES.some(([source]) => moments.sources[source].value.length > 0);
  if (isHiding) return "Switch on a kind of moment above.";
  if (screen) return "No key was pressed, and nothing was clicked.";
  return "This run has no marks, notes or inputs.";
}

interface MomentRowProps {
  viewing: Viewing;
  moment: Moment;
  index: number;
  isCurrent: boolean;
}

function MomentRow({ viewing, moment, index, isCurrent }: MomentRowProps) {
  const { tick, kind, text, actor } = moment;
  return (
    <Button
      class="row moment"
      aria-current={isCurrent}
      onClick={() => viewing.moments.choose(index)}
    >
      <span class="line moment-head muted">
        <span class="clip">{actor === null ? kind : `${viewing.nameOf(actor)} · ${kind}`}</span>
        <span>{number(tick)}</span>
      </span>
      <span class="clip">{shorten(text, 300)}</span>
    </Button>
  );
}
