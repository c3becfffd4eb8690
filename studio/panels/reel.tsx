import type { Viewing } from "../session/viewing";
import { Pairs } from "../ui/pairs";

/** What the reel's file says of itself. */
export function ReelFacts({ viewing }: { viewing: Viewing }) {
  return (
    <div class="scroller padded" tabIndex={0}>
      <Pairs pairs={viewing.outline.facts.map(({ label, text }) => [label, text])} />
    </div>
  );
}
