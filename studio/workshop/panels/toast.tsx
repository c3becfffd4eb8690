import { IconButton } from "../../ui/buttons";
import { Icon } from "../../ui/icon";
import { dismiss, notice } from "../state/notices";

export function Toast() {
  const shown = notice.value;
  return (
    <div class="toast-place" role="status" aria-label="Notice">
      {shown && (
        <div class={`line toast toned-icon ${shown.tone}`}>
          <Icon name={shown.tone === "good" ? "verified" : "damaged"} />
          <span>{shown.text}</span>
          {shown.tone === "bad" && <IconButton icon="close" label="Dismiss" onClick={dismiss} />}
        </div>
      )}
    </div>
  );
}
