import { useSignal, useSignalEffect } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { ConsoleProblem } from "../console/problem";
import { type ConsoleHistory, LOADED, type ToConsole } from "../console/protocol";
import type { Session } from "../session/session";
import type { Viewing } from "../session/viewing";

const NOT_LOADED = "The console did not load; check the connection, then try again.";

export function Console({ session, viewing }: { session: Session; viewing: Viewing }) {
  const { playhead } = viewing;
  const frame = useRef<HTMLIFrameElement>(null);
  const hasFailed = useSignal(false);
  const tell = (message: ToConsole) => frame.current?.contentWindow?.postMessage(message, "/");
  useSignalEffect(() => tell({ tick: playhead.tick.value }));
  useLayoutEffect(() => {
    const keep = ({ data, source }: MessageEvent<ConsoleHistory>) => {
      if (source === frame.current?.contentWindow && data?.entries) viewing.consoleHistory = data;
    };
    addEventListener("message", keep);
    return () => removeEventListener("message", keep);
  }, []);
  const open = () => {
    hasFailed.value = frame.current?.contentDocument?.body?.id !== LOADED;
    const { source } = session;
    const opening = {
      source,
      isNative: session.verification.python === "server",
      earlier: viewing.consoleHistory,
    };
    tell({ opening, tick: playhead.tick.value });
  };
  if (hasFailed.value) {
    return <ConsoleProblem text={NOT_LOADED} onRetry={() => (hasFailed.value = false)} />;
  }
  return (
    <iframe ref={frame} class="fill" title="Python console" src="console.html" onLoad={open} />
  );
}
