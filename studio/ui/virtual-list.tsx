import {
  elementScroll,
  observeElementOffset,
  observeElementRect,
  Virtualizer,
} from "@tanstack/virtual-core";
import type { ComponentChild } from "preact";
import { useLayoutEffect, useReducer, useRef, useState } from "preact/hooks";

// While the playhead races, scrolling along would rebuild every row on every frame.
const SETTLE_MS = 60;

interface VirtualListProps<T> {
  label: string;
  items: readonly T[];
  rowHeight: number;
  /** Rows are measured, and `rowHeight` is only a guess. */
  uneven?: boolean;
  /** An index to keep in sight. */
  reveal?: number;
  /** It is brought back in sight when the list's height changes. */
  revealsOnResize?: boolean;
  /** It scrolls on every change of `reveal`, and does not wait for that to settle. */
  keepsUp?: boolean;
  row(item: T, index: number): ComponentChild;
}

/** A list that renders only the rows in sight. */
export function VirtualList<T>({
  label,
  items,
  rowHeight,
  uneven,
  reveal,
  revealsOnResize,
  keepsUp,
  row,
}: VirtualListProps<T>) {
  const scroller = useRef<HTMLDivElement>(null);
  const [, rerender] = useReducer((count: number, _: null) => count + 1, 0);
  const options = {
    count: items.length,
    overscan: 6,
    scrollPaddingStart: uneven ? 0 : rowHeight,
    scrollPaddingEnd: rowHeight * 1.5,
    estimateSize: () => rowHeight,
    getScrollElement: () => scroller.current,
    onChange: () => rerender(null),
    scrollToFn: elementScroll,
    observeElementRect,
    observeElementOffset,
  };
  const [virtualizer] = useState(() => new Virtualizer<HTMLDivElement, HTMLLIElement>(options));
  virtualizer.setOptions(options);
  useLayoutEffect(() => virtualizer._didMount(), []);
  useLayoutEffect(() => virtualizer._willUpdate());
  useLayoutEffect(() => {
    if (reveal === undefined || reveal < 0) return;
    const scroll = () => virtualizer.scrollToIndex(reveal, { align: uneven ? "start" : "auto" });
    if (keepsUp) scroll();
    const timer = setTimeout(scroll, SETTLE_MS);
    return () => clearTimeout(timer);
  }, [reveal, revealsOnResize && virtualizer.scrollRect?.height]);

  return (
    <div class="scroller" ref={scroller} tabIndex={0}>
      <ul class="virtual" aria-label={label} style={{ height: `${virtualizer.getTotalSize()}px` }}>
        {virtualizer.getVirtualItems().map(({ index, start }) => (
          <li
            key={index}
            data-index={index}
            ref={uneven ? virtualizer.measureElement : undefined}
            aria-posinset={index + 1}
            aria-setsize={items.length}
            style={{ top: `${start}px`, height: uneven ? undefined : `${rowHeight}px` }}
          >
            {row(items[index] as T, index)}
          </li>
        ))}
      </ul>
    </div>
  );
}
