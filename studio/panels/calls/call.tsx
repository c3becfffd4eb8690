import type { CallView } from "../../python/messages";
import type { Viewing } from "../../session/viewing";
import { counted, duration, number } from "../../ui/format";
import { marked } from "../../ui/marked";
import { TickLink } from "../shared/tick-link";
import { Chat } from "./chat";
import { Messages } from "./messages";

const TONES = { ok: "good", failed: "bad", timed_out: "bad", cancelled: "", pending: "warn" };

interface CallProps {
  viewing: Viewing;
  call: CallView;
  /** What its actor is known by. */
  source?: string;
  isCurrent: boolean;
  onTick(tick: number): void;
}

/** One job or call, with its request and what came back. */
export function Call({ viewing, call, source, isCurrent, onTick }: CallProps) {
  const { calls } = viewing;
  const onClick = ({ target }: MouseEvent) => {
    const isCopying = !getSelection()?.isCollapsed;
    if (!isCopying && !(target as Element).closest("button")) onTick(call.asked);
  };
  const actor = call.actor === null ? undefined : viewing.actorsById.value.get(call.actor);
  const subject = call.model ?? call.name;
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: its links do the same for keys
    <article class="stack bottom-strip call" aria-current={isCurrent} onClick={onClick}>
      <div class="line">
        {actor && <span class="dot" style={{ color: actor.color }} />}
        <strong
          class="clip"
          title={source && source !== "label" ? `The actor is known by its ${source}.` : subject}
        >
          {actor && `${actor.name} · `}
          {marked(subject, calls.pattern.value)}
        </strong>
        <span class="aside">#{call.id}</span>
        <span class="line fixed at-end">
          {call.reused && <span class="pill accent">reused</span>}
          <span class={`pill ${TONES[call.outcome]}`}>{call.outcome.replace("_", " ")}</span>
        </span>
      </div>
      <p class="aside">
        Request at <TickLink tick={call.asked} onChoose={onTick} />
        {call.retry_of != null && ` · a retry of #${call.retry_of}`}
        {call.model && <> · {marked(call.name, calls.pattern.value)}</>}
      </p>
      {call.chat ? (
        <Chat calls={calls} call={call} chat={call.chat} />
      ) : (
        <Messages calls={calls} indexes={call.request} />
      )}
      <p class="aside">
        {call.ended === null ? (
          UNFINISHED[call.kind]
        ) : (
          <>
            {endingOf(call)} at <TickLink tick={call.ended} onChoose={onTick} />
          </>
        )}
        {figuresOf(call).map((part) => ` · ${part}`)}
      </p>
      <Messages calls={calls} indexes={call.result} />
    </article>
  );
}

const UNFINISHED = {
  job: "Not delivered before the reel ends",
  call: "The program did not get the end of an answer",
};

function endingOf({ outcome, kind }: CallView): string {
  if (outcome === "ok") return kind === "job" ? "Result" : "Answer";
  return outcome === "cancelled" ? "Cancelled" : "Ended";
}

function figuresOf(call: CallView): string[] {
  const { asked, ended, seconds, tokens_in, tokens_out } = call;
  const tokens = [
    tokens_in != null && `${counted(tokens_in, "token")} in`,
    tokens_out != null && `${number(tokens_out)} out`,
  ];
  return [
    call.kind === "job" && ended !== null && counted(ended - asked, "tick"),
    seconds !== null && `took ${duration(seconds)}`,
    tokens.filter(Boolean).join(", "),
    call.remark,
  ].filter((part): part is string => Boolean(part));
}
