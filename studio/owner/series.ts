import type { HostedTake, RoomView } from "../python/messages";

export interface Series {
  id: string;
  /** That of its first take. */
  name: string;
  takes: HostedTake[];
}

/** The newest series comes first, and the takes of each keep their order. */
export function inSeries(takes: HostedTake[]): Series[] {
  const all = new Map<string, Series>();
  for (const take of takes) {
    const series = all.get(take.series) ?? { id: take.series, name: take.name, takes: [] };
    series.takes.push(take);
    all.set(series.id, series);
  }
  return [...all.values()].reverse();
}

export function isRunning({ status }: HostedTake): boolean {
  return status === "recording" || status === "finishing";
}

export function keptIn({ takes }: RoomView): number {
  return takes.filter(({ status }) => status !== "removed").length;
}
