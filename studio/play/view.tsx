import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { useCanvas } from "../ui/canvas";
import { ChatPanel, UnreadChat } from "./chat";
import type { Connection } from "./connection";
import { CHAT_KEY, CONTROLS } from "./controls";
import { listenForKeys } from "./keyboard";
import { Notices } from "./notices";
import { LivePainter } from "./painter";
import { PlayerState } from "./player-state";
import { Prompt } from "./prompt";
import { TouchPad } from "./touch-pad";
import { TravelerPanels } from "./traveler-panels";
import "../styles/play.css";
import "../styles/play-map.css";

/** A room as one traveler plays it. It fills a flex parent. Give it a new key for a new connection. */
export function PlayView({ connection }: { connection: Connection }) {
  const player = useMemo(() => new PlayerState(connection), []);
  const painter = useMemo(() => new LivePainter(player), []);
  const canvas = useCanvas((context, size) => painter.paint(context, size));
  const view = useRef<HTMLDivElement>(null);
  const focusMap = () => canvas.current?.focus({ preventScroll: true });
  const showChat = () => view.current?.querySelector(".chat")?.scrollIntoView({ block: "nearest" });
  const hasChat = connection.say !== undefined;

  useLayoutEffect(() => {
    const stopPlaying = player.start();
    const stopListening = listenForKeys(view.current as HTMLElement, player);
    focusMap();
    return () => {
      stopListening();
      stopPlaying();
    };
  }, []);

  return (
    <div ref={view} class="rest play-view">
      <div class="play-layout">
        <section class="play-map" aria-label="Map">
          <div class="map-area">
            <canvas ref={canvas} tabIndex={0} role="img" aria-label="The place where you are" />
            <Notices player={player} />
          </div>
          <Prompt player={player} />
          <TouchPad player={player} />
          <KeyHelp hasChat={hasChat} />
        </section>
        <div class="fill play-side">
          <UnreadChat player={player} onOpen={showChat} />
          <TravelerPanels player={player} />
          {hasChat && <ChatPanel player={player} onDone={focusMap} />}
        </div>
      </div>
    </div>
  );
}

function KeyHelp({ hasChat }: { hasChat: boolean }) {
  return (
    <ul class="wrap-line bottom-strip play-keys aside" aria-label="Keys">
      <li>
        <kbd>WASD</kbd>
        <kbd>Arrows</kbd> Walk
      </li>
      {CONTROLS.map(({ name, cap }) => (
        <li key={name}>
          <kbd>{cap}</kbd> {name}
        </li>
      ))}
      {hasChat && (
        <li>
          <kbd>{CHAT_KEY.cap}</kbd> Chat
        </li>
      )}
    </ul>
  );
}
