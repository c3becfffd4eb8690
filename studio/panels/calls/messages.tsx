import { useSignal } from "@preact/signals";
import type { MessageView, Part } from "../../python/messages";
import type { Calls } from "../../session/calls";
import { Button } from "../../ui/buttons";
import { FoldLink } from "../../ui/fold-button";
import { counted } from "../../ui/format";
import { marked } from "../../ui/marked";

const FIRST_SHOWN = 30;
const MORE_SHOWN = 200;
const FOLDED_LETTERS = 600;
const MOST_PARTS = 30;
const HEADINGS: Partial<Record<Part[0], string>> = {
  thinking: "thinking",
  tool_call: "calls",
  tool_result: "result of",
};

interface MessagesProps {
  calls: Calls;
  indexes: number[];
  isHistory?: boolean;
}

/** Of many, the newest show at first, and those that the search finds. */
export function Messages({ calls, indexes, isHistory }: MessagesProps) {
  const count = useSignal(FIRST_SHOWN);
  if (indexes.length === 0) return null;
  const pattern = calls.pattern.value;
  const first = Math.max(0, indexes.length - count.value);
  const found = indexes
    .slice(0, pattern ? first : 0)
    .filter((index) => pattern && calls.has(index, pattern))
    .slice(0, FIRST_SHOWN);
  const row = (index: number, key: number) => (
    <Message key={key} calls={calls} message={calls.message(index)} />
  );
  return (
    <div class="stack messages" data-history={isHistory}>
      {found.map((index, at) => row(index, -1 - at))}
      {first > 0 && (
        <Button class="link" onClick={() => (count.value += MORE_SHOWN)}>
          Show more of the {counted(first, "earlier one")}
        </Button>
      )}
      {indexes.slice(first).map((index, at) => row(index, first + at))}
    </div>
  );
}

function Message({ calls, message }: { calls: Calls; message: MessageView }) {
  const [isWhole, showsEarlier] = [useSignal(false), useSignal(false)];
  const { role, name, parts, continues } = message;
  const pattern = calls.pattern.value;
  const shown = isWhole.value
    ? parts
    : parts.filter(([, text], index) => index < MOST_PARTS || pattern?.test(text));
  const isLong = shown.length < parts.length || parts.some((x) => x[1].length > limitOf(x));
  return (
    <div class="message" data-role={role || undefined}>
      {role && (
        <span class="role">
          {role} {name && marked(name, pattern)}
        </span>
      )}
      <div class="stack parts">
        {continues && (
          <FoldLink isOpen={showsEarlier}>{counted(continues[1], "line")} as before</FoldLink>
        )}
        {showsEarlier.value && <p class="muted">{calls.earlierLines(message)}</p>}
        {parts.length === 0 && <p class="muted">(empty)</p>}
        {shown.map((part, index) => {
          const [kind, text, label] = part;
          const heading = [label || kind !== "tool_result" ? HEADINGS[kind] : "result", label];
          return (
            <p key={index} data-kind={kind}>
              {heading.some(Boolean) && (
                <span class="part-label">{marked(heading.join(" ").trim(), pattern)} </span>
              )}
              {marked(isWhole.value ? text : excerpt(text, limitOf(part), pattern), pattern)}
            </p>
          );
        })}
        {(isLong || isWhole.value) && (
          <Button
            class="link"
            aria-expanded={isWhole.value}
            onClick={() => (isWhole.value = !isWhole.value)}
          >
            {isWhole.value ? "Show less" : "Show all"}
          </Button>
        )}
      </div>
    </div>
  );
}

function limitOf([kind]: Part): number {
  return kind === "text" || kind === "error" ? FOLDED_LETTERS : FOLDED_LETTERS / 3;
}

/** The start of a text, or else its part around what is searched for. */
function excerpt(text: string, length: number, pattern: RegExp | null): string {
  if (text.length <= length) return text;
  const found = pattern?.exec(text);
  const isLater = found && found.index + found[0].length > length;
  const start = isLater ? Math.max(0, found.index - Math.floor(length / 4)) : 0;
  const [before, after] = [start > 0 ? "…" : "", start + length < text.length ? "…" : ""];
  return before + text.slice(start, start + length).toWellFormed() + after;
}
