import { signal } from "@preact/signals";
import type { PlayerReply, PlayerRequest } from "../python/messages";
import type { Connection, Intent, RoomMessage } from "./connection";
import { Heartbeat } from "./heartbeat";
import { type Identity, keepIdentity, welcomed } from "./identity";

// As in room/host/messages.py and room/host/settings.py.
const REPLACED = 4001;
const REFUSED = 4002;
const RATE = 30;

const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 4000;
const CONNECTING_MS = 10_000;
const LOST = "The connection was lost.";
const SILENT = "The host does not answer. Waiting for it…";
const NEVER_REACHED =
  "The host does not answer. It has stopped, or its owner has not named this address with --origin.";

export interface Ending {
  isReplaced: boolean;
  reason: string;
}

/** The host's room, over a WebSocket that reconnects by itself. */
export class HostSocket implements Connection {
  readonly rate = RATE;
  readonly trouble = signal<string | null>(null);
  /** Set when reconnecting would be wrong: two tabs would replace each other without end. */
  readonly ending = signal<Ending | null>(null);
  readonly world = signal<string | null>(null);
  private socket: WebSocket | null = null;
  private receive: (message: RoomMessage) => void = () => {};
  private failures = 0;
  private chatCursor?: string;
  private readonly heartbeat = new Heartbeat({
    ping: () => this.send({ kind: "ping" }),
    late: () => (this.trouble.value ??= SILENT),
    lost: () => this.reconnectLater(""),
  });
  private timer?: ReturnType<typeof setTimeout>;

  constructor(private identity: Identity) {}

  open(receive: (message: RoomMessage) => void): () => void {
    const hurry = () => {
      if (this.socket === null && this.ending.value === null) this.connect();
    };
    this.receive = receive;
    this.connect();
    addEventListener("online", hurry);
    return () => {
      removeEventListener("online", hurry);
      this.disconnect();
    };
  }

  send(message: Intent | PlayerRequest): void {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }

  say(text: string, id: string): void {
    this.send({ kind: "say", text, id });
  }

  async asset(name: string): Promise<ArrayBuffer> {
    const response = await fetch(`film/${encodeURIComponent(name)}`);
    if (!response.ok) throw new Error(`The host answered ${response.status}.`);
    return response.arrayBuffer();
  }

  private connect(): void {
    const url = new URL("socket", document.baseURI);
    url.protocol = url.protocol.replace("http", "ws");
    const socket = new WebSocket(url);
    this.socket = socket;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.reconnectLater(""), CONNECTING_MS);
    socket.onopen = () => {
      clearTimeout(this.timer);
      const { name, token, earlierTokens } = this.identity;
      const earlier = { earlier_tokens: earlierTokens, chat_cursor: this.chatCursor };
      this.send({ kind: "hello", name, token, ...earlier });
      this.heartbeat.start();
    };
    socket.onmessage = ({ data }) => this.onMessage(JSON.parse(data));
    socket.onclose = ({ code, reason }) => {
      if (code !== REPLACED && code !== REFUSED) return this.reconnectLater(reason);
      this.disconnect();
      this.ending.value = { isReplaced: code === REPLACED, reason };
    };
  }

  private onMessage(message: PlayerReply): void {
    if (message.kind === "pong") {
      this.heartbeat.answered();
      this.chatCursor = message.chat_cursor;
      if (this.trouble.value === SILENT) this.trouble.value = null;
      return;
    }
    if (message.kind === "welcome") {
      this.identity = welcomed(this.identity, message.name, message.token);
      keepIdentity(this.identity);
      this.failures = 0;
      this.world.value = message.world;
    }
    this.receive(message);
    if (message.kind === "welcome") this.trouble.value = null;
  }

  private reconnectLater(reason: string): void {
    this.disconnect();
    if (reason || this.trouble.value === null || this.trouble.value === SILENT) {
      const cause = reason || (this.world.value === null ? NEVER_REACHED : LOST);
      this.trouble.value = `${cause} Reconnecting…`;
    }
    const longest = Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** this.failures++);
    // The wait is random, so that a restarted host does not get all its players at once.
    this.timer = setTimeout(() => this.connect(), longest * (0.5 + Math.random() / 2));
  }

  private disconnect(): void {
    clearTimeout(this.timer);
    this.heartbeat.stop();
    if (this.socket === null) return;
    this.socket.onclose = null;
    this.socket.close();
    this.socket = null;
  }
}
