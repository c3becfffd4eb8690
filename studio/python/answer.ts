import type { StudioReply, WorkshopReply } from "./messages";

export type Reply = StudioReply | WorkshopReply;
type ReplyOf<Kind> = Extract<Reply, { kind: Kind }>;

/** All the replies to one request, and the bytes beside the last. */
export class Answer {
  private readonly replies: Reply[] = [];
  data = new Uint8Array(0);

  readonly add = (reply: Reply, data: Uint8Array<ArrayBuffer>): void => {
    this.replies.push(reply);
    this.data = data;
  };

  find<Kind extends Reply["kind"]>(kind: Kind): ReplyOf<Kind> | undefined {
    return this.replies.find((reply): reply is ReplyOf<Kind> => reply.kind === kind);
  }

  get<Kind extends Reply["kind"]>(kind: Kind): ReplyOf<Kind> {
    const reply = this.find(kind);
    if (!reply) throw new Error(`Python's answer has no ${kind}.`);
    return reply;
  }

  get file(): File {
    return new File([this.data], this.get("file-reply").name);
  }
}
