import { useSignal, useSignalEffect } from "@preact/signals";
import type { HostedTake } from "../python/messages";
import { Alert } from "../ui/alert";
import { useExpiry } from "../ui/expiry";
import type { OwnerApi } from "./api";
import type { RoomPoller } from "./room-poller";

const SHOWN_MS = 20_000;

export type OwnerActions = ReturnType<typeof useOwnerActions>;

interface Failure {
  text: string;
  /** How things stood. Once they change, the text may no longer be true. */
  situation: string;
}

/**
 * The actions of one part of the page, which runs one at a time and shows its own failures.
 * `concerns` picks the takes that this part is about.
 */
export function useOwnerActions(poller: RoomPoller, concerns: (take: HostedTake) => boolean) {
  const isBusy = useSignal(false);
  const failure = useSignal<Failure | null>(null);
  const situation = () => {
    const room = poller.room.value;
    const takes = room?.takes.filter(concerns).map(({ id, status }) => [id, status]);
    return JSON.stringify([poller.outage.value === null, room?.trouble, takes]);
  };
  useSignalEffect(() => {
    if (failure.value && failure.value.situation !== situation()) failure.value = null;
  });
  // Some causes pass unseen, such as a full disk or one lost request.
  useExpiry(failure, () => SHOWN_MS);
  return {
    isDisabled: isBusy.value || poller.outage.value !== null,
    problem: failure.value?.text ?? null,
    async run(work: (api: OwnerApi) => Promise<unknown>): Promise<void> {
      isBusy.value = true;
      failure.value = null;
      try {
        const text = await poller.perform(work);
        if (text !== null) failure.value = { text, situation: situation() };
      } finally {
        isBusy.value = false;
      }
    },
  };
}

export function ActionProblem({ actions: { problem } }: { actions: OwnerActions }) {
  return <Alert class="note bad" text={problem} />;
}
