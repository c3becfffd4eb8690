import { batch, useComputed, useSignal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { lastUpTo } from "../../math/search";
import type { CallView } from "../../python/messages";
import type { Viewing } from "../../session/viewing";
import { Options } from "../../ui/choice";
import { MatchSteps } from "../../ui/match-steps";
import { SearchBox } from "../../ui/search-box";
import { VirtualList } from "../../ui/virtual-list";
import { Call } from "./call";
import { Totals } from "./totals";
import "../../styles/calls.css";

const MOST_CHOICES = 500;

/** What each actor asked the outside world, and what came back. */
export function CallsPanel({ viewing, isMain }: { viewing: Viewing; isMain?: boolean }) {
  const { calls, focus, playhead } = viewing;
  const { list, query, title } = calls;
  const listed = calls.listed.value;
  const sources = useMemo(() => new Map(list.actor_sources), [list]);
  // A click within the list moves the playhead, and must not scroll the list away.
  const chosen = useSignal<{ call: CallView; tick: number; isFound: boolean } | null>(null);
  const held = useComputed(() =>
    chosen.value?.tick === playhead.tick.value ? chosen.value : null,
  );
  const current = useComputed(() => {
    const all = calls.listed.value;
    const index = held.value ? all.indexOf(held.value.call) : -1;
    if (index >= 0) return index;
    // Of several that one tick asks, the first is the one to scroll to.
    const asked = all[lastUpTo(all, (call) => call.asked, playhead.tick.value)]?.asked;
    return asked === undefined ? -1 : lastUpTo(all, (call) => call.asked, asked - 1) + 1;
  }).value;
  const isHeld = held.value !== null && held.value.call === listed[current];
  const choose = (call: CallView, tick: number, isFound = false) =>
    batch(() => {
      playhead.stopAt(tick);
      chosen.value = { call, tick: playhead.tick.value, isFound };
    });
  const find = (backwards: boolean) => {
    const isHere = !isHeld && listed[current]?.asked === playhead.tick.value;
    const next = isHere ? current : backwards ? Math.max(0, current) - 1 : current + 1;
    const call = listed.at(next % listed.length);
    if (call) choose(call, call.asked, true);
  };
  if (list.entries.length === 0) {
    return <p class="empty">This run asked for no jobs. A program asks with tick.request().</p>;
  }

  const actor = focus.actor.value;
  const askers = list.actor_sources.slice(0, MOST_CHOICES).map(([name]) => name);
  const choices = actor === null || askers.includes(actor) ? askers : [...askers, actor];
  const onChange = ({ currentTarget }: { currentTarget: HTMLSelectElement }) => {
    const id = choices[currentTarget.selectedIndex - 1];
    focus.selection.value = id === undefined ? null : { role: "actor", id };
  };
  return (
    <section class="fill calls" aria-label={title}>
      <div class="filters">
        {isMain && <h2>{title}</h2>}
        <SearchBox label={`Search ${title.toLowerCase()}`} query={query} onEnter={find} />
        {calls.pattern.value && (
          <div class="line">
            <MatchSteps count={listed.length} shown={isHeld ? current + 1 : 0} onStep={find} />
          </div>
        )}
        {choices.length > 0 && (
          <select aria-label="Asked by" value={actor ?? ""} onChange={onChange}>
            <option value="">Everyone</option>
            <Options options={choices.map((id) => [id, viewing.nameOf(id)])} />
          </select>
        )}
      </div>
      <Totals viewing={viewing} sources={sources} />
      {listed.length === 0 ? (
        <p class="empty">Nothing matches. Choose everyone, or search for less.</p>
      ) : (
        <VirtualList
          key={`${actor} ${query.value}`}
          label="Requests"
          items={listed}
          rowHeight={150}
          uneven
          reveal={isHeld && !held.value?.isFound ? undefined : current}
          row={(call, index) => (
            <Call
              key={`${call.kind} ${call.id}`}
              viewing={viewing}
              call={call}
              source={call.actor === null ? undefined : sources.get(call.actor)}
              isCurrent={isHeld ? index === current : call.asked === listed[current]?.asked}
              onTick={(tick) => choose(call, tick)}
            />
          )}
        />
      )}
      {list.is_cut && (
        <p class="note warn">
          This reel has more text than the page holds, so some is cut short, and is not searched.
        </p>
      )}
    </section>
  );
}
