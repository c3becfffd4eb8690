import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "../ui/buttons";
import { counted } from "../ui/format";
import { heightOf, LANE_HEIGHT, type Lane } from "./lanes";

/** Says how many lanes are out of sight below, since many systems hide their scroll bars. */
export function LaneScroller({ lanes, children }: { lanes: Lane[]; children: ComponentChildren }) {
  const scroller = useRef<HTMLDivElement>(null);
  const pixelsBelow = useSignal(0);
  const measure = () => {
    const { scrollHeight = 0, scrollTop = 0, clientHeight = 0 } = scroller.current ?? {};
    pixelsBelow.value = scrollHeight - scrollTop - clientHeight;
  };
  useLayoutEffect(() => {
    const element = scroller.current as HTMLElement;
    const observer = new ResizeObserver(measure);
    for (const each of [element, ...element.children]) observer.observe(each);
    return () => observer.disconnect();
  }, []);
  const pageDown = () =>
    scroller.current?.scrollBy(0, scroller.current.clientHeight - 2 * LANE_HEIGHT);
  const hidden = countWithin(lanes, pixelsBelow.value);
  return (
    <>
      <div class="lane-scroller" ref={scroller} tabIndex={0} onScroll={measure}>
        {children}
      </div>
      {hidden > 0 && (
        <Button icon="down" class="more-lanes" onClick={pageDown}>
          {counted(hidden, "more lane")}
        </Button>
      )}
    </>
  );
}

/** How many of the last lanes lie mostly within so many pixels. */
function countWithin(lanes: Lane[], pixels: number): number {
  let below = 0;
  return lanes.toReversed().filter((lane) => {
    below += heightOf(lane);
    return below - heightOf(lane) / 2 < pixels;
  }).length;
}
