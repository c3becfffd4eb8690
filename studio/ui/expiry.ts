import { type Signal, useSignalEffect } from "@preact/signals";

/** Sets a signal back to null after the milliseconds that `lifeOf` gives for its value. */
export function useExpiry<T>(shown: Signal<T | null>, lifeOf: (value: T) => number): void {
  useSignalEffect(() => {
    if (shown.value === null) return;
    const timer = setTimeout(() => (shown.value = null), lifeOf(shown.value));
    return () => clearTimeout(timer);
  });
}
