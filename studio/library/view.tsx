import { useSignal } from "@preact/signals";
import { Downloads } from "../panels/shared/downloads";
import { isOutdated } from "../session/outdated";
import { Button } from "../ui/buttons";
import { counted, fileSize, number } from "../ui/format";
import { Icon } from "../ui/icon";
import { SearchBox } from "../ui/search-box";
import { TONES } from "../ui/verdicts";
import { STATUSES } from "./columns";
import { type Entry, isDue, type Status, statusOf } from "./entry";
import type { Library } from "./library";
import { closeLibrary, openEntry } from "./open-library";
import { reportOn } from "./report";
import { Table } from "./table";
import "../styles/library.css";

const CRASHES_AT_FIRST = 3;

export function LibraryView({ library }: { library: Library }) {
  const [all, shown] = [library.entries.value.length, library.shown.value.length];
  return (
    <main class="library">
      <div class="stack library-top">
        <div class="wrap-line library-title">
          <h2 class="clip" title={library.title}>
            {library.title}
          </h2>
          <span class="muted">
            {shown < all && `${number(shown)} of `}
            {counted(all, "reel")}
          </span>
          <div class="line at-end library-actions">
            <Downloads
              noun="report"
              reel={library.title}
              make={(details, format) => reportOn(library, details, format)}
            />
            <Button title="Close the library, and go to the samples" onClick={closeLibrary}>
              Close
            </Button>
          </div>
        </div>
        <VerdictBar library={library} />
        <div class="wrap-line library-filters">
          <SearchBox label="Filter: words, or ticks > 100" query={library.query} />
          <StatusFilters library={library} />
          <CompareButton library={library} />
        </div>
        <Crashes library={library} />
      </div>
      {shown > 0 ? <Table library={library} /> : <NoRows library={library} />}
      <Footer library={library} />
    </main>
  );
}

function toneOf(status: Status): string {
  return status === "waiting" ? "waiting" : TONES[status];
}

function statusCounts({ counts }: Library): [Status, number][] {
  if (isOutdated.value) return []; // the counts are not those of the saved program
  return STATUSES.flatMap((status) => {
    const count = counts.value.get(status);
    return count ? [[status, count]] : [];
  });
}

function VerdictBar({ library }: { library: Library }) {
  return (
    <div class="verdict-bar" aria-hidden="true">
      {statusCounts(library).map(([status, count]) => (
        <span key={status} class={toneOf(status)} style={{ flexGrow: count }} />
      ))}
    </div>
  );
}

function StatusFilters({ library }: { library: Library }) {
  const chosen = library.status.value;
  const offered = statusCounts(library);
  if (chosen && !offered.some(([status]) => status === chosen)) offered.push([chosen, 0]);
  return offered.map(([status, count]) => (
    <Button
      key={status}
      class={`status-filter toned-icon ${toneOf(status)}`}
      icon={status === "waiting" ? undefined : status}
      aria-pressed={status === chosen}
      onClick={() => (library.status.value = status === chosen ? null : status)}
    >
      <span>
        <b>{number(count)}</b> {status}
      </span>
    </Button>
  ));
}

function CompareButton({ library }: { library: Library }) {
  const picked = library.picked.value;
  if (picked.length === 0) return null;
  const compare = () => {
    const [one, other] = picked.map((name) =>
      library.entries.value.find(({ file }) => file.name === name),
    );
    openEntry(one as Entry, other);
  };
  return (
    <Button class="primary at-end" disabled={picked.length < 2} onClick={compare}>
      {picked.length < 2 ? "Pick one more to compare" : "Compare the two"}
    </Button>
  );
}

function Crashes({ library }: { library: Library }) {
  const showsAll = useSignal(false);
  const [crashes, chosen] = [library.crashes.value, library.crash.value];
  if (crashes.length === 0) return null;
  const listed = crashes.filter(
    ([crash], index) => showsAll.value || index < CRASHES_AT_FIRST || crash === chosen,
  );
  return (
    <section class="wrap-line crash-groups" aria-label="Crashes">
      <h3 class="muted">Crashes</h3>
      {listed.map(([crash, count]) => (
        <Button
          key={crash}
          class="crash-group"
          title={crash}
          aria-pressed={crash === chosen}
          onClick={() => (library.crash.value = crash === chosen ? null : crash)}
        >
          <b class="bad toned">{number(count)}×</b> <code class="clip">{crash}</code>
        </Button>
      ))}
      {listed.length < crashes.length && (
        <Button class="link" onClick={() => (showsAll.value = true)}>
          and {number(crashes.length - listed.length)} more
        </Button>
      )}
    </section>
  );
}

function NoRows({ library }: { library: Library }) {
  const clear = () => {
    library.query.value = "";
    library.status.value = library.crash.value = null;
  };
  return (
    <div class="stack library-empty">
      {library.entries.value.length === 0 ? (
        <p class="muted">The folder has no reel yet. Those that you record into it appear here.</p>
      ) : (
        <>
          <p class="muted">No reel matches the filters.</p>
          <Button onClick={clear}>Show all</Button>
        </>
      )}
    </div>
  );
}

function Footer({ library }: { library: Library }) {
  const entries = library.entries.value;
  const isWorking = entries.some(isDue);
  const done = entries.length - (library.counts.value.get("waiting") ?? 0);
  const deferred = entries.filter(({ file }) => file.isDeferred);
  const isInterrupted = (entry: Entry) => statusOf(entry) === "interrupted";
  return (
    <div class="wrap-line library-footer muted">
      <span class="line" data-checking={isWorking}>
        {isWorking && <Icon name="busy" />}
        Checked {number(done)} of {counted(entries.length, "reel")}
      </span>
      {deferred.length > 0 && (
        <Button class="link" onClick={() => library.includeDeferred()}>
          Download and check {number(deferred.length)} more (
          {fileSize(deferred.reduce((sum, { file }) => sum + file.size, 0))})
        </Button>
      )}
      {library.counts.value.has("interrupted") && (
        <Button class="link" onClick={() => library.forgetVerdicts(isInterrupted)}>
          Try the interrupted again
        </Button>
      )}
      <span class="at-end">{library.note.value}</span>
    </div>
  );
}
