import { IconButton } from "./buttons";
import { number } from "./format";

interface MatchStepsProps {
  count: number;
  /** Which match is shown, counted from 1. It is 0 while none is. */
  shown: number;
  onStep(backwards: boolean): void;
}

/** How many matches a search has, and the buttons that step through them. */
export function MatchSteps({ count, shown, onStep }: MatchStepsProps) {
  return (
    <>
      <span class="aside" aria-live="polite">
        {shown > 0 ? `${number(shown)} of ${number(count)}` : `${number(count)} found`}
      </span>
      <IconButton icon="up" label="Previous match" onClick={() => onStep(true)} />
      <IconButton icon="down" label="Next match" onClick={() => onStep(false)} />
    </>
  );
}
