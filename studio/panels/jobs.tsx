import { batch, useComputed, useSignal } from "@preact/signals";
import { lastUpTo } from "../math/search";
import type { JobView, Passage } from "../python/messages";
import type { Viewing } from "../session/viewing";
import { Button } from "../ui/buttons";
import { Options } from "../ui/choice";
import { counted, duration, number, shorten } from "../ui/format";
import { SearchBox } from "../ui/search-box";
import { VirtualList } from "../ui/virtual-list";

const FOLDED_LETTERS = 600;
const TONES = { ok: "good", failed: "bad", timed_out: "bad", cancelled: "", pending: "warn" };

/** What each actor asked the outside world, and what came back. */
export function Jobs({ viewing }: { viewing: Viewing }) {
  const { outline, focus, playhead } = viewing;
  const query = useSignal("");
  const askers = useComputed(() => [
    ...new Set(outline.jobs.flatMap((job) => job.actor ?? [])),
  ]).value;
  const matching = useComputed(() => {
    const [actor, wanted] = [focus.actor.value, query.value.trim().toLowerCase()];
    return outline.jobs.filter(
      (job) => (actor === null || job.actor === actor) && mentions(job, wanted),
    );
  });
  const listed = matching.value;
  // A link within the transcript moves the playhead, and must not scroll the transcript away.
  const linked = useSignal<{ job: JobView; tick: number } | null>(null);
  const current = useComputed(() => {
    const [jobs, tick] = [matching.value, playhead.tick.value];
    if (linked.value?.tick === tick) return jobs.indexOf(linked.value.job);
    return lastUpTo(jobs, (job) => job.asked, tick);
  }).value;
  const goTo = (job: JobView, tick: number) =>
    batch(() => {
      linked.value = { job, tick };
      playhead.stopAt(tick);
    });
  if (outline.jobs.length === 0) {
    return <p class="empty">This run asked for no jobs. A program asks with tick.request().</p>;
  }

  const actor = focus.actor.value;
  const choices = actor === null || askers.includes(actor) ? askers : [...askers, actor];
  const onChange = ({ currentTarget }: { currentTarget: HTMLSelectElement }) => {
    const id = choices[currentTarget.selectedIndex - 1];
    focus.selection.value = id === undefined ? null : { role: "actor", id };
  };
  return (
    <>
      <div class="filters">
        <SearchBox label="Search jobs" query={query} />
        {choices.length > 0 && (
          <select aria-label="Asked by" value={actor ?? ""} onChange={onChange}>
            <option value="">Everyone</option>
            <Options options={choices.map((id) => [id, viewing.nameOf(id)])} />
          </select>
        )}
      </div>
      {listed.length === 0 ? (
        <p class="empty">No job matches. Choose everyone, or search for less.</p>
      ) : (
        <VirtualList
          key={`${actor} ${query.value}`}
          label="Transcript"
          items={listed}
          rowHeight={170}
          uneven
          reveal={linked.value?.job === listed[current] ? undefined : current}
          row={(job, index) => (
            <Job
              key={job.id}
              viewing={viewing}
              job={job}
              isCurrent={index === current}
              onTick={(tick) => goTo(job, tick)}
            />
          )}
        />
      )}
    </>
  );
}

function mentions(job: JobView, wanted: string): boolean {
  if (!wanted) return true;
  const texts = [
    job.job,
    job.outcome.replace("_", " "),
    ...[...job.request, ...job.result].map((passage) => passage.text),
  ];
  return texts.some((text) => text.toLowerCase().includes(wanted));
}

interface JobProps {
  viewing: Viewing;
  job: JobView;
  isCurrent: boolean;
  onTick(tick: number): void;
}

function Job({ viewing, job, isCurrent, onTick }: JobProps) {
  const tickLink = (tick: number) => (
    <Button class="link" onClick={() => onTick(tick)}>
      tick {number(tick)}
    </Button>
  );
  const waited = job.ended === null ? [] : [counted(job.ended - job.asked, "tick")];
  const took = job.seconds === null ? [] : [`took ${duration(job.seconds)}`];
  const ending =
    job.outcome === "cancelled" ? "Cancelled" : job.outcome === "ok" ? "Result" : "Ended";
  return (
    <article class="stack bottom-strip job" aria-current={isCurrent}>
      <div class="line">
        <strong class="clip">
          {job.actor !== null && `${viewing.nameOf(job.actor)} · `}
          {job.job}
        </strong>
        <span class="aside">#{job.id}</span>
        <span class={`pill fixed at-end ${TONES[job.outcome]}`}>
          {job.outcome.replace("_", " ")}
        </span>
      </div>
      <p class="aside">Request at {tickLink(job.asked)}</p>
      <Passages passages={job.request} />
      <p class="aside">
        {job.ended === null ? (
          "Not delivered before the reel ends"
        ) : (
          <>
            {ending} at {tickLink(job.ended)}
          </>
        )}
        {[...waited, ...took].map((part) => ` · ${part}`)}
      </p>
      <Passages passages={job.result} />
    </article>
  );
}

function Passages({ passages }: { passages: Passage[] }) {
  const isWhole = useSignal(false);
  if (passages.length === 0) return null;
  const limitOf = (passage: Passage) => (passage.prose ? FOLDED_LETTERS : FOLDED_LETTERS / 4);
  const isLong = passages.some((passage) => passage.text.length > limitOf(passage));
  return (
    <div class="stack passages">
      {passages.map((passage, index) => (
        <p key={index} class={passage.prose ? "prose" : "code"}>
          {passage.label && <span class="passage-label">{passage.label}</span>}
          {isWhole.value ? passage.text : shorten(passage.text, limitOf(passage))}
        </p>
      ))}
      {isLong && (
        <Button
          class="link"
          aria-expanded={isWhole.value}
          onClick={() => (isWhole.value = !isWhole.value)}
        >
          {isWhole.value ? "Show less" : "Show all"}
        </Button>
      )}
    </div>
  );
}
