import { signal } from "@preact/signals";
import { edition } from "../../edition";
import type { Answer } from "../../python/answer";
import { PythonWorker, Stopped, takeWorker } from "../../python/client";
import type { WorkshopRequest } from "../../python/messages";
import { Refused } from "../../python/protocol";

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
    const answer = await this.worker.askWorkshop(request, file);
    const refusal = answer.find("refusal");
    if (refusal) throw new Refused(refusal.text);
    return answer;
  }
}
