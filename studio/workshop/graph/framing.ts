// How the graph sits in its frame.
import { useReactFlow } from "@xyflow/react";
import type { RefObject } from "preact";
import { useEffect } from "preact/hooks";
import type { Size } from "../../math/geometry";

// The tools lie over the bottom of the frame.
export const FITTING = { padding: { x: "24px", top: "24px", bottom: "52px" }, maxZoom: 1 } as const;
// A large graph starts legible, and not whole.
export const FIRST_FITTING = { ...FITTING, minZoom: 0.55 };

/** When the frame is resized, its middle stays the middle, and a graph that was whole stays whole. */
export function useSteadyFraming(frame: RefObject<HTMLElement | null>): void {
  const flow = useReactFlow();
  useEffect(() => {
    let before: Size | null = null;
    // A graph that was shrunk to fit grows again with the frame, unless the user has zoomed since.
    let fittedZoom: number | null = null;
    const observer = new ResizeObserver(([entry]) => {
      const now = entry?.contentRect;
      if (!now?.height) return;
      if (before) reframe(before, now);
      before = now;
    });
    const reframe = async (from: Size, to: Size) => {
      const old = flow.getViewport();
      const { zoom } = old;
      const x = old.x + (to.width - from.width) / 2;
      const y = old.y + (to.height - from.height) / 2;
      const nodes = flow.getNodesBounds(flow.getNodes());
      const isWhole = (left: number, top: number, { width, height }: Size) =>
        left + nodes.x * zoom >= 0 &&
        top + nodes.y * zoom >= 0 &&
        left + (nodes.x + nodes.width) * zoom <= width &&
        top + (nodes.y + nodes.height) * zoom <= height;
      if (isWhole(old.x, old.y, from) && (zoom === fittedZoom || !isWhole(x, y, to))) {
        await flow.fitView(FITTING);
        fittedZoom = flow.getZoom() < FITTING.maxZoom ? flow.getZoom() : null;
      } else {
        flow.setViewport({ x, y, zoom });
      }
    };
    observer.observe(frame.current as HTMLElement);
    return () => observer.disconnect();
  }, []);
}
