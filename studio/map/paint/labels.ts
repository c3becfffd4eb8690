import type { Box } from "../../film/box";
import type { Figure } from "../../film/chunk";
import { shorten } from "../../ui/format";
import type { Placed } from "./figures";
import type { Viewport } from "./viewport";

const LINE = 17;
const MOST_LABELS = 120;
const TRIES = 3;
const MOST_NAMED_ACTORS = 120;
const MOST_NAMED_AUTOMATICALLY = 12;

/** Names the actors, unless they are a crowd. `first` is named in any case, and nearest to itself. */
export function paintLabels(
  viewport: Viewport,
  all: Placed[],
  first: Placed | undefined,
  nameOf = ({ id, look }: Figure) => look.name ?? id,
): void {
  const labels = new Labels(viewport);
  if (first) labels.name(first, nameOf(first.figure));
  const actors = all.filter(({ figure }) => figure.role === "actor");
  // The names of the automatic map are mostly numbers, which say little.
  const most = actors[0]?.figure.look.kind == null ? MOST_NAMED_ACTORS : MOST_NAMED_AUTOMATICALLY;
  for (const placed of actors.length > most ? [] : actors) {
    if (placed !== first) labels.name(placed, nameOf(placed.figure));
  }
  for (const placed of all.toReversed()) {
    if (placed.figure.look.label) labels.label(placed, placed.figure.look.label);
  }
}

/** The names above figures and the labels below them. Later ones make way for earlier ones. */
class Labels {
  private readonly taken: Box[] = [];
  private asked = 0;

  constructor(private readonly viewport: Viewport) {}

  name(placed: Placed, name: string): void {
    this.write(name, placed.x, placed.y - placed.depth / 2 - LINE / 2 - 7, -LINE - 1, 600);
  }

  label(placed: Placed, label: string): void {
    this.write(label, placed.x, placed.y + placed.depth / 2 + LINE / 2 + 5, LINE + 1, 400);
  }

  private write(fullText: string, x: number, firstY: number, shift: number, weight: number): void {
    if (!fullText || ++this.asked > MOST_LABELS) return;
    const { context, theme } = this.viewport;
    const text = shorten(fullText, 48);
    context.font = `${weight} 11.5px ${theme.font}`;
    const half = context.measureText(text).width / 2 + 5;
    for (let tries = 0; tries < TRIES; tries++) {
      const y = Math.round(firstY + tries * shift);
      const box = { left: x - half, right: x + half, top: y - LINE / 2, bottom: y + LINE / 2 };
      if (this.taken.some((other) => overlap(box, other))) continue;
      this.taken.push(box);
      context.globalAlpha = 0.88;
      context.fillStyle = theme.surface;
      context.beginPath();
      context.roundRect(box.left, box.top, 2 * half, LINE, 4);
      context.fill();
      context.globalAlpha = 1;
      context.fillStyle = theme.text;
      context.textAlign = "center";
      context.textBaseline = "middle";
      context.fillText(text, x, y + 0.5);
      return;
    }
  }
}

function overlap(a: Box, b: Box): boolean {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}
