import { effect, signal } from "@preact/signals";
import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Size } from "../math/geometry";

type Paint = (context: CanvasRenderingContext2D, size: Size) => void;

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

    const repaint = () => {
      unsubscribe();
      cancelAnimationFrame(frame);
      let isPainted = false;
      unsubscribe = effect(() => {
        if (isPainted) frame = requestAnimationFrame(repaint);
        else if (size.width && size.height) paint(cleared(canvas, size), size);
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

export function cleared(canvas: HTMLCanvasElement, size: Size): CanvasRenderingContext2D {
  const ratio = pixelRatio.value;
  const [width, height] = [Math.round(size.width * ratio), Math.round(size.height * ratio)];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  context.reset();
  context.scale(ratio, ratio);
  return context;
}

/** A canvas ignores a colour that it cannot read, and would go on with the last one. */
export function fillWith(
  context: CanvasRenderingContext2D,
  color: string | null,
  otherwise: string,
): void {
  context.fillStyle = otherwise;
  if (color) context.fillStyle = color;
}
