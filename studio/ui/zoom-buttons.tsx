import { IconButton } from "./buttons";

const ZOOM_STEP = 1.5;

export function ZoomButtons({ view }: { view: { zoom(factor: number): void; fit(): void } }) {
  return (
    <>
      <IconButton icon="minus" label="Zoom out" onClick={() => view.zoom(1 / ZOOM_STEP)} />
      <IconButton icon="plus" label="Zoom in" onClick={() => view.zoom(ZOOM_STEP)} />
      <IconButton icon="fit" label="Fit" onClick={() => view.fit()} />
    </>
  );
}
