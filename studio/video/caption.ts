import type { Viewing } from "../session/viewing";
import { number } from "../ui/format";
import type { Context2D } from "../ui/painting";
import { OTHER_RUN } from "../ui/verdicts";

/** A file has no verdict beside it, so a picture that may not be the recorded one has to say so. */
export function doubtAt(viewing: Viewing, tick: number): string | null {
  const stretch = viewing.stretchAt(tick);
  if (!stretch) return "Not checked against the recording";
  if (stretch.status === "matches" && viewing.isOfOtherRun(tick)) return OTHER_RUN;
  if (stretch.status === "matches" || stretch.reason === "picture") return null;
  if (stretch.reason === "rounding") return "Last digits may differ from the recording";
  const since = viewing.divergedAt.value ?? stretch.first;
  return `Today's code, which diverged at tick ${number(since)}`;
}

export function paintCaption(canvas: OffscreenCanvas, text: string | null): void {
  if (text === null) return;
  const context = canvas.getContext("2d") as Context2D;
  const size = Math.max(11, Math.round(canvas.width / 56));
  context.save();
  context.resetTransform();
  context.font = `600 ${size}px system-ui, sans-serif`;
  const width = Math.min(context.measureText(text).width, canvas.width - size);
  context.fillStyle = "#8a1c1c";
  context.fillRect(0, canvas.height - 2 * size, width + size, 2 * size);
  Object.assign(context, { fillStyle: "#fff", textAlign: "left", textBaseline: "middle" });
  context.fillText(text, size / 2, canvas.height - size, width);
  context.restore();
}
