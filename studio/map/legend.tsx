import { useComputed } from "@preact/signals";
import { useRef } from "preact/hooks";
import { picturesIn } from "../film/chunk";
import type { FilmScale } from "../python/messages";
import type { Viewing } from "../session/viewing";

const MOST_KINDS = 24;

/** What the colours of the map mean. Once it is there it stays, so that the map keeps its size. */
export function MapLegend({ viewing }: { viewing: Viewing }) {
  const scales = useComputed(() => scalesAt(viewing)).value;
  viewing.film.markers.value;
  const known = viewing.film.places.get(viewing.focus.place.value ?? "")?.automatic.colors ?? [];
  const kinds = [...known].slice(0, MOST_KINDS).sort(([a], [b]) => a.localeCompare(b, "en"));
  const isShown = useRef(false);
  isShown.current ||= scales.length > 0 || kinds.length > 0;
  if (!isShown.current) return null;
  return (
    <ul class="map-footer map-legend" aria-label="Legend" tabIndex={0}>
      {kinds.map(([kind, color]) => (
        <li key={kind}>
          <span class="dot" style={{ color }} />
          {kind}
        </li>
      ))}
      {scales.map((scale, index) => (
        <ColorScale key={index} scale={scale} />
      ))}
    </ul>
  );
}

function scalesAt({ film, playhead, focus }: Viewing): FilmScale[] {
  const tick = playhead.tick.value;
  const loaded = film.chunkAt(tick);
  const names = loaded?.placeAt(tick, focus.place.value ?? "")?.layers ?? [];
  const pictures = picturesIn(names.map((name) => loaded?.assets.layers.get(name)));
  return pictures.flatMap(({ scale }) => scale ?? []);
}

function ColorScale({ scale: { name, low, high, colors } }: { scale: FilmScale }) {
  const [from, to] = distinct(low, high);
  return (
    <li>
      {name && <span class="scale-name">{name}</span>} {from}
      <span
        class="color-scale"
        role="img"
        aria-label="to"
        style={{ background: `linear-gradient(to right, ${colors.join()})` }}
      />
      {to}
    </li>
  );
}

/** Two numbers with four digits, or as many more as tell them apart. */
function distinct(low: number, high: number): string[] {
  for (let digits = 4; ; digits++) {
    const texts = [low, high].map((end) => String(Number(end.toPrecision(digits))));
    if (texts[0] !== texts[1] || low === high) return texts;
  }
}
