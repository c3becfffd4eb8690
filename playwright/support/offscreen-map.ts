// A worker, which has no page and no playhead. It paints one tick from the verifier's messages.
import { actorsOf } from "../../studio/film/actors";
import { ChunkReader } from "../../studio/film/chunk";
import { Film } from "../../studio/film/film";
import { CameraControl } from "../../studio/map/camera-control";
import { MapPainter } from "../../studio/map/paint/painter";

self.onmessage = async ({ data: { events, tick, size, theme } }) => {
  const messages = events.map(({ json, data }) => [JSON.parse(json), data]);
  const [outline] = messages.find(([{ kind }]) => kind === "outline");
  const film = new Film(outline);
  const chunks = new ChunkReader();
  for (const [message, data] of messages.filter(([{ kind }]) => kind === "chunk")) {
    film.add(chunks.read(message, data), tick);
  }

  // The camera that fits the first place, as the page has it until the user moves it.
  const [place] = film.places.keys();
  const focus = { place: { value: place }, following: { value: null } };
  const control = new CameraControl({ film, focus, playhead: { tick: { value: tick } } });
  control.size = size;

  const actors = actorsOf(film, { value: outline }).value;
  const trailTicks = 3 * outline.rate;
  const picture = { film, tick, place, camera: control.camera, theme, actors, trailTicks };
  const context = new OffscreenCanvas(size.width, size.height).getContext("2d");
  const painter = new MapPainter();
  let unfinished = null;
  do {
    await unfinished;
    context.reset();
    unfinished = painter.paint(context, size, picture);
  } while (unfinished);
  self.postMessage(context.getImageData(0, 0, size.width, size.height));
};
