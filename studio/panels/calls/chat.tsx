import { useSignal } from "@preact/signals";
import type { CallView, ChatView } from "../../python/messages";
import type { Calls } from "../../session/calls";
import { FoldLink } from "../../ui/fold-button";
import { counted } from "../../ui/format";
import { Messages } from "./messages";

/** A request's messages. What an earlier call has shown is folded away. */
export function Chat({ calls, call, chat }: { calls: Calls; call: CallView; chat: ChatView }) {
  const pattern = calls.pattern.value;
  const system = chat.system ?? [];
  const hasHit = (indexes: number[]) => !!pattern && indexes.some((x) => calls.has(x, pattern));
  const showsSystem = useSignal(chat.has_new_system === true || hasHit(system));
  const showsSettings = useSignal(hasHit(call.request));
  const showsHistory = useSignal(false);
  const where = chat.before && chat.before[0] !== call.kind ? `${chat.before[0]} ` : "";
  const history = `${counted(chat.shared, "message")} as in ${where}#${chat.before?.[1]}`;
  return (
    <>
      <div class="wrap-line folds">
        {system.length > 0 && <FoldLink isOpen={showsSystem}>System prompt</FoldLink>}
        {chat.shared > 0 && <FoldLink isOpen={showsHistory}>{history}</FoldLink>}
        {call.request.length > 0 && <FoldLink isOpen={showsSettings}>Settings</FoldLink>}
      </div>
      {showsSettings.value && <Messages calls={calls} indexes={call.request} />}
      {showsSystem.value && <Messages calls={calls} indexes={system} />}
      {showsHistory.value && (
        <Messages
          calls={calls}
          indexes={calls.lastMessages(call, chat.length).slice(0, chat.shared)}
          isHistory
        />
      )}
      <Messages calls={calls} indexes={calls.newMessages(call)} />
    </>
  );
}
