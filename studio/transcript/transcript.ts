import { computed, signal } from "@preact/signals";
import type { TranscriptLine, TranscriptPart } from "../python/messages";
import { patternOf } from "../ui/marked";

/** What an app printed and what was typed, as far as the verifier has come. */
export class AppTranscript {
  /** It only grows, and `count` tells when. */
  readonly lines: TranscriptLine[] = [];
  readonly count = signal(0);
  readonly hasLines = computed(() => this.count.value > 0);
  readonly isFull = signal(false);
  readonly query = signal("");
  /** The indexes of the lines that hold the query. */
  readonly matches = computed(() => {
    const pattern = this.pattern.value;
    const found: number[] = [];
    for (let index = 0; pattern && index < this.count.value; index++) {
      const [, text, typed] = this.lines[index] as TranscriptLine;
      if (pattern.test(text) || (typed && pattern.test(typed))) found.push(index);
    }
    return found;
  });
  readonly pattern = computed(() => patternOf(this.query.value));

  add(part: TranscriptPart): void {
    for (const line of part.lines) this.lines.push(line);
    this.isFull.value = part.is_full;
    this.count.value = this.lines.length;
  }
}
