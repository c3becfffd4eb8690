/** How many of `count` sorted keys are at most `limit`. */
export function countUpTo(count: number, keyAt: (index: number) => number, limit: number): number {
  let low = 0;
  let high = count;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (keyAt(middle) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The index of the last item whose key is at most `limit`, or -1. */
export function lastUpTo<T>(
  items: readonly T[],
  keyOf: (item: T) => number,
  limit: number,
): number {
  return countUpTo(items.length, (index) => keyOf(items[index] as T), limit) - 1;
}
