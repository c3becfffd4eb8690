import { signal, useComputed } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { lastUpTo } from "../math/search";
import type { Viewing } from "../session/viewing";
import type { Watch } from "../session/watch";
import { Alert } from "../ui/alert";
import { Button, IconButton } from "../ui/buttons";
import { counted, number } from "../ui/format";
import { Icon } from "../ui/icon";
import { VirtualList } from "../ui/virtual-list";

const ROW_HEIGHT = 24;
const MOST_ROWS = 8;
// It outlasts a change of tab, so that one can look up a name in the snapshot.
const typed = signal("");

interface WatchProps {
  viewing: Viewing;
  watch: Watch;
}

export function WatchList({ viewing }: { viewing: Viewing }) {
  const { watches } = viewing;
  const add = (as_truth: boolean) => {
    const expression = typed.value.trim();
    if (expression) watches.add({ label: expression, expression, address: null, as_truth });
  };
  const onSubmit = (event: Event) => {
    event.preventDefault();
    add(false);
  };
  return (
    <section class="fill" aria-label="Watches">
      <form class="filters" onSubmit={onSubmit}>
        <input
          type="text"
          class="code"
          aria-label="Expression"
          placeholder="Python over state and tick"
          autocapitalize="off"
          autocomplete="off"
          spellcheck={false}
          value={typed}
          onFocus={() => watches.prepare()}
          onInput={(event) => (typed.value = event.currentTarget.value)}
        />
        <button type="submit" title="Plot its value over the whole run">
          Watch
        </button>
        <Button title="List the ticks where it becomes true" onClick={() => add(true)}>
          Find
        </Button>
      </form>
      {watches.all.value.length === 0 ? (
        <p class="empty">
          Watch <code>state.score</code> to plot it over the whole run, or find where{" "}
          <code>state.lives &lt; 2</code> becomes true. You can also pin a field of the snapshot.
        </p>
      ) : (
        <ul class="scroller" tabIndex={0}>
          {watches.all.value.toReversed().map((watch) => (
            <WatchItem key={watch} viewing={viewing} watch={watch} />
          ))}
        </ul>
      )}
    </section>
  );
}

function WatchItem({ viewing, watch }: WatchProps) {
  const { request, problem, gap, partial, differsAt, isBlank } = watch;
  return (
    <li class="watch">
      <div class="watch-head">
        <WatchValue viewing={viewing} watch={watch} />
        <IconButton
          icon="close"
          label={`Remove ${request.label}`}
          onClick={() => viewing.watches.remove(watch)}
        />
      </div>
      <Alert class="note bad" text={problem.value} />
      {watch.isEndless.value && (
        <Button class="retry" onClick={() => viewing.watches.add(request)}>
          Run again
        </Button>
      )}
      {gap.value && !problem.value && (
        <p class="note warn">Some ticks have no value. {gap.value}</p>
      )}
      {partial.value && !isBlank.value && <p class="note warn">{partial.value}</p>}
      {differsAt.value !== null && !isBlank.value && (
        <p class="note aside">
          This is what the program does now. It stops matching the reel at tick{" "}
          {number(differsAt.value)}.
        </p>
      )}
      {request.as_truth && !isBlank.value && <Found viewing={viewing} watch={watch} />}
    </li>
  );
}

/** The expression, and its value at the playhead. */
export function WatchValue({
  viewing: { playhead },
  watch,
  children,
}: WatchProps & { children?: ComponentChildren }) {
  const { request, curve, color, isDone } = watch;
  const value = useComputed(() => curve.textAt(playhead.tick.value) ?? "").value;
  return (
    <>
      <span class="dot" style={{ color }} />
      <code class="watch-label">{request.label}</code>
      {!isDone.value && <Icon name="busy" />}
      {children}
      <code class="watch-value clip fixed at-end toned accent" title={value}>
        {value}
      </code>
    </>
  );
}

function Found({ viewing: { playhead }, watch }: WatchProps) {
  const spans = useComputed(() => watch.curve.trueSpans());
  const current = useComputed(() => {
    const index = lastUpTo(spans.value, ({ first }) => first, playhead.tick.value);
    return playhead.tick.value <= (spans.value[index]?.last ?? -1) ? index : -1;
  }).value;
  const count = spans.value.length;
  const isDone = watch.isDone.value;
  const isWhole = !(watch.problem.value || watch.partial.value || watch.gap.value);
  if (count === 0) {
    const never = isWhole ? "It is never true." : "It is false on each tick that has a value.";
    return isDone ? <p class="aside found-count">{never}</p> : null;
  }
  return (
    <>
      <p class="aside found-count">
        It becomes true {count === 1 ? "once" : counted(count, "time")}
        {!isDone ? " so far." : isWhole ? "." : " on the ticks that have a value."}
      </p>
      <div class="fill" style={{ height: `${Math.min(count, MOST_ROWS) * ROW_HEIGHT}px` }}>
        <VirtualList
          label={`Ticks where ${watch.request.label} becomes true`}
          items={spans.value}
          rowHeight={ROW_HEIGHT}
          reveal={current}
          row={({ first, last }, index) => (
            <Button
              class="row found"
              aria-current={index === current}
              onClick={() => playhead.stopAt(first)}
            >
              Tick {number(first)}{" "}
              <span class="aside">for {counted(last - first + 1, "tick")}</span>
            </Button>
          )}
        />
      </div>
    </>
  );
}
