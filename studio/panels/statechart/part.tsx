import type { ComponentChildren } from "preact";
import { Icon } from "../../ui/icon";

interface PartProps {
  title: string;
  /** It stays in sight when the part is folded. */
  summary: ComponentChildren;
  children: ComponentChildren;
}

export function Part({ title, summary, children }: PartProps) {
  return (
    <details class="part" aria-label={title} open>
      <summary class="line">
        <Icon name="right" />
        <strong class="clip">{title}</strong>
        <span class="part-summary aside at-end clip">{summary}</span>
      </summary>
      <div class="stack part-body">{children}</div>
    </details>
  );
}
