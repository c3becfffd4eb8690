import type { HostedTake } from "../python/messages";
import { number } from "../ui/format";

const UNITS = ["bytes", "KiB", "MiB", "GiB"];
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function size(bytes: number): string {
  const power = Math.min(UNITS.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${number(Math.round((10 * bytes) / 1024 ** power) / 10)}\u00a0${UNITS[power]}`;
}

/** As on a clock: 0:07, or 1:02:07. */
export function lengthOf({ first_tick, last_tick }: HostedTake, rate: number): string {
  const seconds = Math.floor((last_tick - first_tick) / rate);
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const padded = (part: number) => String(part).padStart(2, "0");
  return `${hours ? `${hours}:${padded(minutes)}` : minutes}:${padded(seconds % 60)}`;
}

export function startOf({ started }: HostedTake): string {
  return MOMENT.format(started * 1000);
}
