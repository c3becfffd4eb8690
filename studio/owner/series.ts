import type { HostedTake, RoomView } from "../python/messages";

export interface Series {
  id: string;
  /** That of its first take. */
  name: string;
  takes: HostedTake[];
}

/** The newest series comes first, and the takes of each keep their order. */
export function inSeries(takes: HostedTake[]): Series[] {
  const groups = [...Map.groupBy(takes, (take) => take.series)];
  return groups.reverse().map(([id, own]) => ({ id, name: own[0]?.name ?? "", takes: own }));
}

export function isRunning({ status }: HostedTake): boolean {
  return status === "recording" || status === "finishing";
}

export function keptIn({ takes }: RoomView): number {
  return takes.filter(({ status }) => status !== "removed").length;
}
