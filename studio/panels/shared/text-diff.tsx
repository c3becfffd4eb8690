import type { ComponentChildren } from "preact";
import type { DiffLine } from "../../python/messages";

const LOOKS: Record<string, string> = { "-": "bad", "+": "good", "@": "muted" };

interface TextDiffProps {
  lines: DiffLine[];
  sides: [string, string];
  /** Its heading. */
  children: ComponentChildren;
}

/** Two texts as one, with the words that changed marked. */
export function TextDiff({ lines, sides, children }: TextDiffProps) {
  return (
    <figure class="stack text-diff">
      <figcaption>{children}</figcaption>
      <p class="aside">
        <span class="toned bad">− {sides[0]}</span> <span class="toned good">+ {sides[1]}</span>
      </p>
      <div class="diff-lines">
        {lines.map(([sign, pieces], index) => (
          <p key={index} class={LOOKS[sign]}>
            {sign === "@" ? "⋯" : sign}{" "}
            {pieces.map((piece, at) => (at % 2 && piece ? <mark key={at}>{piece}</mark> : piece))}
          </p>
        ))}
      </div>
    </figure>
  );
}
