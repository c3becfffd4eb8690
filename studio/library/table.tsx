import { useLayoutEffect, useRef } from "preact/hooks";
import { edition } from "../edition";
import { clockTime } from "../film/clock";
import { isOutdated } from "../session/outdated";
import { Button } from "../ui/buttons";
import { number } from "../ui/format";
import { Icon } from "../ui/icon";
import { Outcome, toneOf, wordFor } from "../ui/verdicts";
import { useVirtualizer } from "../ui/virtual-list";
import { COLUMNS, type Column } from "./columns";
import { baseName, type Entry, statusOf } from "./entry";
import type { Library } from "./library";
import { openEntry } from "./open-library";

const ROW_HEIGHT = 34;
const FIGURE = new Intl.NumberFormat("en", { maximumSignificantDigits: 5 });
const EXTREME = new Intl.NumberFormat("en", { notation: "scientific" });

/** It renders only the rows in sight, and comes back to where it was left. */
export function Table({ library }: { library: Library }) {
  const scroller = useRef<HTMLDivElement>(null);
  const [entries, columns] = [library.shown.value, library.columns.value];
  const rows = useVirtualizer(scroller, {
    count: entries.length,
    estimateSize: () => ROW_HEIGHT,
    initialOffset: library.scroll.top,
  });
  useLayoutEffect(() => scroller.current?.scrollTo(library.scroll), []);
  const items = rows.getVirtualItems();
  const above = items[0]?.start ?? 0;
  const below = rows.getTotalSize() - (items.at(-1)?.end ?? 0);
  return (
    <div
      class="library-scroller"
      ref={scroller}
      onScroll={({ currentTarget: { scrollTop: top, scrollLeft: left } }) =>
        Object.assign(library.scroll, { top, left })
      }
    >
      <div style={{ paddingBottom: `${below}px` }}>
        <table aria-label="Reels" aria-rowcount={entries.length + 1}>
          <thead>
            <tr aria-rowindex={1}>
              {columns.map((column) => (
                <Heading key={column.key} library={library} column={column} />
              ))}
            </tr>
          </thead>
          <tbody>
            <tr class="spacer" style={{ height: `${above}px` }} />
            {items.map(({ index }) => {
              const entry = entries[index] as Entry;
              return <Row key={entry.file.name} {...{ library, entry, columns, index }} />;
            })}
          </tbody>
        </table>
      </div>
    </div>
  );
}

function classOf({ key, isNumber }: Column): string {
  return `column-${key.split(" ")[0]} ${isNumber ? "numeric" : ""}`;
}

function Heading({ library, column }: { library: Library; column: Column }) {
  const { column: chosen, isDescending } = library.order.value;
  const isChosen = chosen.key === column.key;
  const direction = isDescending ? "descending" : "ascending";
  return (
    <th scope="col" class={classOf(column)} aria-sort={isChosen ? direction : undefined}>
      <Button title={`Sort by ${column.title}`} onClick={() => library.sortBy(column)}>
        <span class="clip">{column.title}</span>
        {isChosen && <Icon name={isDescending ? "down" : "up"} />}
      </Button>
    </th>
  );
}

interface RowProps {
  library: Library;
  entry: Entry;
  columns: Column[];
  index: number;
}

function Row({ library, entry, columns, index }: RowProps) {
  const { name } = entry.file;
  const base = baseName(entry.file);
  const isPicked = library.picked.value.includes(name);
  return (
    <tr
      aria-rowindex={index + 2}
      class={isPicked || name === library.lastOpened ? "marked" : undefined}
      onClick={({ target }) => (target as Element).closest("label") || openEntry(entry)}
    >
      <th scope="row" class="column-name">
        <div class="line">
          <label>
            <input
              type="checkbox"
              aria-label={`Compare ${name}`}
              checked={isPicked}
              onChange={() => library.togglePicked(name)}
            />
          </label>
          <Button class="link" title={name} aria-label={name}>
            <span class="clip muted">{name.slice(0, -base.length)}</span>
            <span class="clip">{base}</span>
          </Button>
        </div>
      </th>
      <VerdictCell entry={entry} isChecking={library.checker.current === entry} />
      {columns.slice(2).map((column) => {
        const text = textOf(column, column.of(entry));
        return (
          <td key={column.key} class={`clip ${classOf(column)}`} title={text}>
            {text}
          </td>
        );
      })}
    </tr>
  );
}

function VerdictCell({ entry, isChecking }: { entry: Entry; isChecking: boolean }) {
  const [status, { row, problem, file, checkedBy }] = [statusOf(entry), entry];
  if (status === "waiting") {
    return (
      <td class="muted">
        <span class="line">
          {isChecking && <Icon name="busy" />}
          {isChecking ? "Checking" : file.isDeferred ? "Not checked" : "Waiting"}
        </span>
      </td>
    );
  }
  if (isOutdated.value) {
    return (
      <td>
        <Outcome class="toned" verdict={status} />
      </td>
    );
  }
  const checker = checkedBy ?? (row?.verdict && edition.python === "server" && "local Python");
  const remark = [row?.remark, checker && `by ${checker}`].filter(Boolean).join(", ");
  const who = checkedBy
    ? ` The browser could not confirm the run, so ${checkedBy} checked it.`
    : "";
  return (
    <td title={problem ?? row?.message + who}>
      <span class={`line toned ${toneOf(status, row)}`}>
        <Icon name={status} />
        {wordFor(status)}
        {remark && <span class="clip aside"> {remark}</span>}
      </span>
    </td>
  );
}

function textOf(column: Column, value: string | number | null): string {
  if (typeof value !== "number") return value ?? "";
  if (column === COLUMNS.time) return clockTime(value);
  const size = Math.abs(value);
  if (size >= 1e12 || (size > 0 && size < 1e-4)) return EXTREME.format(value);
  return size >= 1e4 ? number(Math.round(value)) : FIGURE.format(value);
}
