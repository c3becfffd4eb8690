import { effect } from "@preact/signals";

/** What `read` gives as soon as that is not null. It is read again when its signals change. */
export async function until<T>(read: () => T | null, stop: AbortSignal): Promise<T> {
  stop.throwIfAborted();
  const { promise, resolve, reject } = Promise.withResolvers<T>();
  const abort = () => reject(stop.reason);
  stop.addEventListener("abort", abort);
  const unsubscribe = effect(() => {
    try {
      const value = read();
      if (value !== null) resolve(value);
    } catch (error) {
      reject(error);
    }
  });
  try {
    return await promise;
  } finally {
    unsubscribe();
    stop.removeEventListener("abort", abort);
  }
}

/** Lets the page answer to clicks. Unlike a timer, it is not slowed down in a hidden tab. */
export function nextTask(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}
