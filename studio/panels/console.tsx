import { useSignalEffect } from "@preact/signals";
import { useRef } from "preact/hooks";
import type { Briefing } from "../console/protocol";
import type { Session } from "../model/session";
import type { Viewing } from "../model/viewing";
import { server } from "../python/server";

export function Console({
  session,
  viewing: { playhead },
}: {
  session: Session;
  viewing: Viewing;
}) {
  const frame = useRef<HTMLIFrameElement>(null);
  const tell = (briefing: Briefing) => frame.current?.contentWindow?.postMessage(briefing, "/");
  useSignalEffect(() => tell({ tick: playhead.tick.value }));
  return (
    <iframe
      ref={frame}
      class="console-frame"
      title="Python console"
      src="console.html"
      onLoad={() =>
        tell({
          opening: { source: session.source, isNative: server.isNative },
          tick: playhead.tick.value,
        })
      }
    />
  );
}
