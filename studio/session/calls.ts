import { computed, type ReadonlySignal, signal } from "@preact/signals";
import type { CallList, CallView, MessageView, Outline } from "../python/messages";
import { patternOf } from "../ui/marked";

// A plain request's text of this length is a standing instruction, and one hit for it is enough.
const LONG_TEXT = 200;

/** A reel's jobs and calls, and the search through them. */
export class Calls {
  readonly query = signal("");
  readonly pattern = computed(() => patternOf(this.query.value.trim()));
  /** Those of the chosen actor that have the query. */
  readonly listed = computed(() => {
    const [actor, pattern] = [this.actor.value, this.pattern.value];
    const own = this.list.entries.filter((call) => actor === null || call.actor === actor);
    return pattern ? this.search(own, pattern) : own;
  });

  constructor(
    private readonly outline: ReadonlySignal<Pick<Outline, "calls">>,
    private readonly actor: ReadonlySignal<string | null>,
  ) {}

  get list(): CallList {
    return this.outline.value.calls;
  }

  /** What the list is called, by what it holds. */
  get title(): string {
    const has = (kind: CallView["kind"]) => this.list.entries.some((call) => call.kind === kind);
    return has("call") ? (has("job") ? "Jobs and calls" : "Calls") : "Jobs";
  }

  message(index: number): MessageView {
    return this.list.messages[index] as MessageView;
  }

  /** The last `count` messages of a request's list. */
  lastMessages({ chat }: CallView, count: number): number[] {
    const messages = [];
    for (let link = chat?.tip ?? -1; link >= 0 && messages.length < count; ) {
      const [before, message] = this.list.links[link] as [number, number];
      messages.push(message);
      link = before;
    }
    return messages.reverse();
  }

  /** The messages that the call before did not have. */
  newMessages(call: CallView): number[] {
    return call.chat ? this.lastMessages(call, call.chat.length - call.chat.shared) : [];
  }

  /** The lines that a message has from those that it continues. */
  earlierLines(message: MessageView): string {
    const pieces = [];
    let wanted = Infinity;
    for (let link = message.continues; link; ) {
      const earlier = this.message(link[0]);
      const inherited = earlier.continues?.[1] ?? 0;
      wanted = Math.min(wanted, link[1]);
      if (wanted > inherited) pieces.push(earlier.parts[0]?.[1].split("\n", wanted - inherited));
      link = earlier.continues;
    }
    return pieces.reverse().flat().join("\n");
  }

  has(index: number, pattern: RegExp): boolean {
    const { parts, name } = this.message(index);
    return (
      pattern.test(name ?? "") ||
      parts.some(([, text, label]) => pattern.test(text) || pattern.test(label ?? ""))
    );
  }

  /** A message that an actor repeats in later calls is a hit only in the first of them. */
  private search(calls: CallView[], pattern: RegExp): CallView[] {
    const hits = this.list.messages.map((_, index) => this.has(index, pattern));
    const seen = new Set<string>();
    return calls.filter((call) => {
      const asked = this.newMessages(call);
      const isShort = (index: number) =>
        this.message(index).parts.every(([, text]) => text.length < LONG_TEXT);
      const own = [...call.result, ...(call.chat ? asked.slice(-1) : call.request.filter(isShort))];
      let isHit = [call.name, call.model ?? "", call.outcome.replace("_", " ")].some((text) =>
        pattern.test(text),
      );
      for (const index of [
        ...(call.chat?.system ?? []),
        ...asked,
        ...call.request,
        ...call.result,
      ]) {
        if (!hits[index]) continue;
        const key = `${index} ${call.actor}`;
        isHit ||= own.includes(index) || !seen.has(key);
        seen.add(key);
      }
      return isHit;
    });
  }
}
