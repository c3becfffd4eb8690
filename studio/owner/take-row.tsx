import { useSignal } from "@preact/signals";
import type { HostedTake } from "../python/messages";
import { Button } from "../ui/buttons";
import { Dialog } from "../ui/dialog";
import { counted, number } from "../ui/format";
import { Icon, type IconName } from "../ui/icon";
import { ActionProblem, type OwnerActions, useOwnerActions } from "./actions";
import { lengthOf, size, startOf } from "./format";
import type { RoomPoller } from "./room-poller";
import { isRunning } from "./series";
import { Sharing } from "./sharing";

type TakeState = Exclude<HostedTake["status"], "ready"> | NonNullable<HostedTake["verdict"]>;

const BADGES: Record<TakeState, [word: string, icon: IconName, tone: string]> = {
  recording: ["Recording", "busy", ""],
  finishing: ["Finishing", "busy", ""],
  sealed: ["Waiting to be verified", "busy", ""],
  verifying: ["Verifying", "busy", ""],
  removed: ["Removed", "close", ""],
  verified: ["Verified", "verified", "good"],
  incomplete: ["Incomplete", "incomplete", "warn"],
  interrupted: ["Interrupted", "interrupted", "warn"],
  unsupported: ["Unsupported", "unsupported", "warn"],
  diverged: ["Diverged", "diverged", "bad"],
  damaged: ["Damaged", "damaged", "bad"],
};
const RECOVER = "What was saved can be recovered, and no job runs again.";

interface TakeRowProps {
  poller: RoomPoller;
  take: HostedTake;
  rate: number;
}

export function TakeRow({ poller, take, rate }: TakeRowProps) {
  const actions = useOwnerActions(poller);
  const state = take.status === "ready" ? (take.verdict ?? "interrupted") : take.status;
  const [word, icon, tone] = BADGES[state];
  const isRemoved = take.status === "removed";
  const remarks = [
    take.remark,
    state !== "verified" && take.message,
    take.status === "interrupted" && RECOVER,
  ].filter(Boolean);
  return (
    <li class="owner-take">
      <div class="owner-line">
        <strong>{take.name}</strong>
        <span class={`verdict ${tone}`}>
          <Icon name={icon} />
          {word}
        </span>
        {take.recovered && take.status === "ready" && (
          <span class="pill warn" title="It ends at the last moment that was saved.">
            Recovered
          </span>
        )}
      </div>
      <p class="aside">{factsOf(take, rate).join(" · ")}</p>
      {!isRemoved && remarks.length > 0 && <p>{remarks.join(" ")}</p>}
      {!isRemoved && !isRunning(take) && <TakeButtons take={take} actions={actions} />}
      <ActionProblem actions={actions} />
    </li>
  );
}

function factsOf(take: HostedTake, rate: number): string[] {
  const ticks = `ticks ${number(take.first_tick)} to ${number(take.last_tick)}`;
  const facts = [startOf(take), lengthOf(take, rate), ticks];
  if (take.status === "removed") return facts;
  facts.push(size(take.size));
  if (take.chat) facts.push(counted(take.chat_lines, "chat line"));
  return facts;
}

function TakeButtons({ take, actions }: { take: HostedTake; actions: OwnerActions }) {
  const isAsking = useSignal(false);
  const remove = () => {
    isAsking.value = false;
    actions.run((api) => api.remove(take.id));
  };
  return (
    <div class="owner-buttons">
      {take.status === "ready" && (
        <Sharing recording={`takes/${take.id}`} noun="take" actions={actions} />
      )}
      {take.status === "interrupted" && (
        <Button
          class="primary"
          disabled={actions.isDisabled}
          onClick={() => actions.run((api) => api.recover(take.id))}
        >
          Recover and verify
        </Button>
      )}
      <Button disabled={actions.isDisabled} onClick={() => (isAsking.value = true)}>
        Remove
      </Button>
      {isAsking.value && (
        <Dialog title="Remove this take?" onClose={() => (isAsking.value = false)}>
          <div class="padded">
            <p>
              <strong>{take.name}</strong> is deleted from the host for good. A copy that you have
              downloaded stays.
            </p>
            <div class="owner-buttons owner-end">
              <Button onClick={() => (isAsking.value = false)}>Keep</Button>
              <Button class="primary danger" onClick={remove}>
                Remove take
              </Button>
            </div>
          </div>
        </Dialog>
      )}
    </div>
  );
}
