import { useSignal } from "@preact/signals";
import { Alert } from "../ui/alert";
import type { OwnerApi } from "./api";
import type { RoomPoller } from "./room-poller";

export type OwnerActions = ReturnType<typeof useOwnerActions>;

/** The actions of one part of the page, which runs one at a time and shows its own failures. */
export function useOwnerActions(poller: RoomPoller) {
  const isBusy = useSignal(false);
  const problem = useSignal<string | null>(null);
  return {
    isDisabled: isBusy.value || poller.outage.value !== null,
    problem: problem.value,
    async run(work: (api: OwnerApi) => Promise<unknown>): Promise<void> {
      isBusy.value = true;
      problem.value = null;
      try {
        problem.value = await poller.perform(work);
      } finally {
        isBusy.value = false;
      }
    },
  };
}

export function ActionProblem({ actions: { problem } }: { actions: OwnerActions }) {
  return <Alert class="note bad" text={problem} />;
}
