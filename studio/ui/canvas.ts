import { effect, signal } from "@preact/signals";
import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Size } from "../math/geometry";
import { cleared, type Unfinished } from "./painting";

// biome-ignore lint/suspicious/noConfusingVoidType: most painters always finish, and return nothing
type Paint = (context: CanvasRenderingContext2D, size: Size) => Unfinished | void;

const pixelRatio = signal(devicePixelRatio);
function watchPixelRatio(): void {
  pixelRatio.value = devicePixelRatio;
  const query = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
  query.addEventListener("change", watchPixelRatio, { once: true });
}
watchPixelRatio();

/** Paints a sharp canvas in CSS pixels, at most once a frame, when a signal that it read changes. */
export function useCanvas(paint: Paint): RefObject<HTMLCanvasElement | null> {
  const ref = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    const canvas = ref.current as HTMLCanvasElement;
    let size: Size = { width: 0, height: 0 };
    let frame = 0;
    let unsubscribe = () => {};
    const retries = signal(0);

    const paintOnce = () => {
      retries.value;
      const context = cleared(canvas, size, pixelRatio.value) as CanvasRenderingContext2D;
      const unfinished = paint(context, size);
      if (unfinished === undefined) return;
      canvas.ariaBusy = String(unfinished !== null);
      unfinished?.then(() => retries.value++);
    };
    const repaint = () => {
      unsubscribe();
      cancelAnimationFrame(frame);
      let isPainted = false;
      unsubscribe = effect(() => {
        if (isPainted) frame = requestAnimationFrame(repaint);
        else if (size.width && size.height) paintOnce();
        isPainted = true;
      });
    };
    const observer = new ResizeObserver(() => {
      size = { width: canvas.clientWidth, height: canvas.clientHeight };
      repaint();
    });
    observer.observe(canvas);
    return () => {
      observer.disconnect();
      unsubscribe();
      cancelAnimationFrame(frame);
    };
  }, []);
  return ref;
}
