let shared: OffscreenCanvasRenderingContext2D | undefined;

/** A blank canvas whose pixels are quick to read. It lasts until the next call. */
export function scratch(width: number, height: number): OffscreenCanvasRenderingContext2D {
  shared ??= new OffscreenCanvas(width, height).getContext("2d", {
    willReadFrequently: true,
  }) as OffscreenCanvasRenderingContext2D;
  const { canvas } = shared;
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  shared.reset();
  return shared;
}
