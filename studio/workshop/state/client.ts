import { signal } from "@preact/signals";
import { edition } from "../../edition";
import { PythonWorker, Stopped, takeWorker } from "../../python/client";
import type { WorkshopReply, WorkshopRequest } from "../../python/messages";

type Kind = WorkshopReply["kind"];
type ReplyOf<Wanted extends Kind> = Extract<WorkshopReply, { kind: Wanted }>;

/** A request that was refused. Nothing has changed, and the message says why. */
export class Refused extends Error {}

/** The replies to one order, and the bytes beside the last. */
export class Answer {
  readonly replies: WorkshopReply[] = [];
  data = new Uint8Array(0);

  find<Wanted extends Kind>(kind: Wanted): ReplyOf<Wanted> | undefined {
    return this.replies.find((reply): reply is ReplyOf<Wanted> => reply.kind === kind);
  }

  get<Wanted extends Kind>(kind: Wanted): ReplyOf<Wanted> {
    const reply = this.find(kind);
    if (!reply) throw new Error(`Python's answer has no ${kind}.`);
    return reply;
  }

  get file(): File {
    return new File([this.data], this.get("file-reply").name);
  }
}

/** The client of room/workshop/backend.py. It sends one request at a time. */
export class WorkshopClient {
  /** Why its Python has ended. */
  readonly failure = signal<Stopped | null>(null);
  // A Python on the server has no workshop, so this one always runs in the page.
  readonly worker =
    edition.python === "page" ? takeWorker() : new PythonWorker(edition.workshop?.connect);
  private last: Promise<unknown> = Promise.resolve();

  ask(request: WorkshopRequest, file?: Blob): Promise<Answer> {
    const answer = this.last.then(() => this.exchange(request, file));
    this.last = answer.catch((error) => {
      if (error instanceof Stopped) this.failure.value = error;
    });
    return answer;
  }

  async asset(name: string): Promise<ArrayBuffer> {
    return (await this.ask({ kind: "ask-asset", name })).data.buffer;
  }

  private async exchange(request: WorkshopRequest, file?: Blob): Promise<Answer> {
    const answer = new Answer();
    await this.worker.giveOrder(JSON.stringify(request), file, (reply: unknown, data) => {
      answer.replies.push(reply as WorkshopReply);
      answer.data = data;
    });
    const refusal = answer.find("refusal");
    if (refusal) throw new Refused(refusal.text);
    return answer;
  }
}
