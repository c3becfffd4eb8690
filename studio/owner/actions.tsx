import { useSignal } from "@preact/signals";
import type { OwnerApi } from "./api";
import type { Overseer } from "./room-poller";

export type Orders = ReturnType<typeof useOrders>;

/** One part of the page gives one order at a time, and shows beside itself what went wrong. */
export function useOrders(overseer: Overseer) {
  const isBusy = useSignal(false);
  const problem = useSignal<string | null>(null);
  return {
    isDisabled: isBusy.value || overseer.outage.value !== null,
    problem: problem.value,
    async give(work: (api: OwnerApi) => Promise<unknown>): Promise<void> {
      isBusy.value = true;
      problem.value = null;
      try {
        problem.value = await overseer.order(work);
      } finally {
        isBusy.value = false;
      }
    },
  };
}

export function OrderProblem({ orders: { problem } }: { orders: Orders }) {
  if (problem === null) return null;
  return (
    <p class="owner-note bad" role="alert">
      {problem}
    </p>
  );
}
