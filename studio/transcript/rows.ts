import type { TranscriptLine } from "../python/messages";

// These take two columns. Counting too many only breaks a row early.
const WIDE = /[\u1100-\u115f\u2600-\u27bf\u2e80-\ud7a3\uf900-\ufaff\uff00-\uff60]/;

/** A stretch of one line's text, counted on through what was typed after it. */
export interface Row {
  line: number;
  start: number;
  end: number;
}

/** Lines broken at a width. Rows of one height let a list of any length scroll exactly. */
export class Rows {
  readonly all: Row[] = [];
  private wrapped = 0;

  constructor(private readonly columns: number) {}

  catchUp(lines: readonly TranscriptLine[]): void {
    for (; this.wrapped < lines.length; this.wrapped++) {
      const [, text, typed] = lines[this.wrapped] as TranscriptLine;
      const whole = text + (typed ?? "");
      let start = 0;
      do {
        const end = this.breakIn(whole, start);
        this.all.push({ line: this.wrapped, start, end });
        start = end;
      } while (start < whole.length);
    }
  }

  private breakIn(text: string, start: number): number {
    let end = start + this.columns;
    if (WIDE.test(text.slice(start, end))) {
      end = start;
      for (let used = 0; end < text.length && used < this.columns - 1; end++) {
        used += WIDE.test(text.charAt(end)) ? 2 : 1;
      }
    }
    if (end >= text.length) return text.length;
    const space = text.slice(start, end).lastIndexOf(" ");
    if (space > 0) return start + space + 1;
    return /[\udc00-\udfff]/.test(text.charAt(end)) ? end - 1 : end;
  }
}
