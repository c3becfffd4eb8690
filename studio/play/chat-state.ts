import { signal } from "@preact/signals";
import type { Chat } from "../python/messages";
import { randomId } from "../ui/random-id";
import { withTabStorage } from "../ui/tab-storage";
import { appended, type Logged } from "./logged";

const NOW_RECORDED = "Not confirmed, and chat is now being recorded.";

/** A line of this player that the host has not passed on yet. */
export interface Unsent {
  id: string;
  text: string;
  /** Whether they had been told that chat is recorded. */
  mayBeRecorded: boolean;
  /** Why it is not sent again by itself. */
  refusal?: string;
}

/** The chat of one player. The tab keeps a line of theirs until the host has passed it on. */
export class ChatState {
  readonly lines = signal<Logged<Chat>[]>([]);
  readonly unsent = signal<Unsent[]>([]);
  /** How many lines others have said since the chat was last in sight. */
  readonly unread = signal(0);
  isRecorded = false;
  private isInSight = true;
  private traveler: string | null = null;

  constructor(private readonly transmit: (text: string, id: string) => void) {}

  say(text: string): void {
    this.send({ id: randomId(), text });
  }

  send({ id, text }: { id: string; text: string }): void {
    this.forget(id);
    this.keep([...this.unsent.value, { id, text, mayBeRecorded: this.isRecorded }]);
    this.transmit(text, id);
  }

  /** After each greeting, since the last connection may have lost what was on its way. */
  resume(traveler: string): void {
    const earlier = this.traveler === null ? keptFor(traveler) : [];
    this.traveler = traveler;
    this.keep([...earlier, ...this.unsent.value]);
    for (const { id, text, mayBeRecorded, refusal } of this.unsent.value) {
      if (refusal) continue;
      if (this.isRecorded && !mayBeRecorded) this.refuse(id, NOW_RECORDED);
      else this.transmit(text, id);
    }
  }

  receive(line: Chat): void {
    if (line.traveler === null) {
      this.refuse(line.id, line.text);
      return;
    }
    const isOwn = line.traveler === this.traveler;
    if (isOwn) this.forget(line.id);
    const lines = this.lines.value;
    if (lines.some(({ id, traveler }) => id === line.id && traveler === line.traveler)) return;
    this.lines.value = appended(lines, line);
    if (!isOwn && !this.isInSight) this.unread.value++;
  }

  setInSight(isInSight: boolean): void {
    this.isInSight = isInSight;
    if (isInSight) this.unread.value = 0;
  }

  forget(id: string): void {
    this.keep(this.unsent.value.filter((each) => each.id !== id));
  }

  private refuse(id: string, refusal: string): void {
    this.keep(this.unsent.value.map((each) => (each.id === id ? { ...each, refusal } : each)));
  }

  private keep(unsent: Unsent[]): void {
    this.unsent.value = unsent;
    const item = itemOf(this.traveler);
    withTabStorage((storage) =>
      unsent.length > 0 ? storage.setItem(item, JSON.stringify(unsent)) : storage.removeItem(item),
    );
  }
}

function itemOf(traveler: string | null): string {
  return `tickreel-unsent:${traveler}`;
}

function keptFor(traveler: string): Unsent[] {
  return (
    withTabStorage((storage) => [...JSON.parse(storage.getItem(itemOf(traveler)) ?? "[]")]) ?? []
  );
}
