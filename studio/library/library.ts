import { computed, signal } from "@preact/signals";
import { tally } from "../math/tally";
import { Checker } from "./checking";
import { byName, COLUMNS, type Column, figureColumn, type Order, sorted } from "./columns";
import { crashOf, type Entry, type LibraryFile, type Status, statusOf } from "./entry";
import { filterOf } from "./filter";

// Verdicts may come fifty times a second, and each showing sorts the table.
const SHOW_EVERY_MS = 200;
const MOST_FIGURE_COLUMNS = 40;

/** Many reels, their rows, and how the table shows them. It lasts while one of them is open. */
export class Library {
  readonly query = signal("");
  readonly status = signal<Status | null>(null);
  readonly crash = signal<string | null>(null);
  readonly order = signal<Order>({ column: COLUMNS.name, isDescending: false });
  /** The names of the two reels to compare, at most. */
  readonly picked = signal<string[]>([]);
  /** A remark on where the files come from. */
  readonly note = signal<string | null>(null);
  readonly scroll = { top: 0, left: 0 };
  lastOpened: string | null = null;
  /** The entries change in place. This gets a new list when the page is to show that. */
  readonly entries = signal<Entry[]>([]);
  readonly checker = new Checker({
    candidates: () => [this.shown.peek(), this.entries.peek()],
    onChange: () => this.showSoon(),
  });

  readonly counts = computed(() => tally(this.entries.value.map(statusOf)));
  /** The most frequent first. */
  readonly crashes = computed(() =>
    byCount(tally(this.entries.value.flatMap((entry) => crashOf(entry) ?? []))),
  );
  readonly shown = computed(() => {
    const [status, crash] = [this.status.value, this.crash.value];
    const matches = filterOf(this.query.value, this.columnsOf(this.entries.value));
    const kept = this.entries.value.filter(
      (entry) =>
        (status === null || statusOf(entry) === status) &&
        (crash === null || crashOf(entry) === crash) &&
        matches(entry),
    );
    return sorted(kept, this.order.value);
  });
  /** The fixed columns, and those in which a shown reel has a value. */
  readonly columns = computed(() => this.columnsOf(this.shown.value));
  private timer = 0;

  constructor(
    readonly title: string,
    files: LibraryFile[],
  ) {
    this.setFiles(files);
  }

  /** A file that is as it was keeps its row. */
  setFiles(files: LibraryFile[]): void {
    const known = new Map(this.entries.peek().map((entry) => [entry.file.name, entry]));
    const entries = files.toSorted(byName).map((file) => {
      const entry = known.get(file.name);
      return entry?.file.stamp === file.stamp ? entry : { file, row: null, problem: null };
    });
    const { current } = this.checker;
    if (current && !entries.includes(current)) this.checker.abandon();
    this.entries.value = entries;
    const names = new Set(files.map(({ name }) => name));
    this.picked.value = this.picked.peek().filter((name) => names.has(name));
  }

  /** For when the programs have changed, or to try some reels again. */
  forgetVerdicts(which: (entry: Entry) => boolean = () => true): void {
    this.checker.abandon();
    for (const entry of this.entries.peek().filter(which)) {
      const { row } = entry;
      const { program = null, ticks = null, seconds = null, crash = null } = row ?? {};
      const environment = row?.environment;
      entry.row = row && { kind: row.kind, program, environment, ticks, seconds, crash };
      entry.problem = null;
      entry.checkedBy = undefined;
    }
    this.show();
  }

  includeDeferred(): void {
    for (const { file } of this.entries.peek()) file.isDeferred = false;
    this.show();
  }

  sortBy(column: Column): void {
    const { column: before, isDescending } = this.order.value;
    const isSame = before.key === column.key;
    this.order.value = { column, isDescending: isSame ? !isDescending : column.isNumber === true };
  }

  togglePicked(name: string): void {
    const others = this.picked.value.filter((each) => each !== name);
    this.picked.value = this.picked.value.includes(name) ? others : [...others.slice(-1), name];
  }

  private columnsOf(entries: Entry[]): Column[] {
    const { crash, ...always } = COLUMNS;
    const figures = tally(entries.flatMap(({ row }) => Object.keys(row?.figures ?? {})));
    const commonest = byCount(figures).slice(0, MOST_FIGURE_COLUMNS);
    return [
      ...Object.values(always),
      ...(entries.some(({ row }) => row?.crash) ? [crash] : []),
      ...commonest
        .map(([name]) => name)
        .toSorted()
        .map(figureColumn),
    ];
  }

  private show(): void {
    clearTimeout(this.timer);
    this.timer = 0;
    this.entries.value = [...this.entries.peek()];
  }

  private showSoon(): void {
    this.timer ||= window.setTimeout(() => this.show(), SHOW_EVERY_MS);
  }
}

function byCount<Key>(counts: Map<Key, number>): [Key, number][] {
  return [...counts].sort(([, one], [, other]) => other - one);
}
