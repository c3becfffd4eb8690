import { useSignalEffect } from "@preact/signals";
import { useRef } from "preact/hooks";
import { helpIsOpen, KEY_HELP } from "../keys";
import { IconButton } from "../ui/icon";

const POINTER_HELP = [
  ["Drag", "Pans the map, scrubs the lanes, and pans them by their ruler"],
  ["Wheel or pinch", "Zooms the map or the lanes; with Shift, pans"],
];

export function KeyHelp() {
  const dialog = useRef<HTMLDialogElement>(null);
  useSignalEffect(() => (helpIsOpen.value ? dialog.current?.showModal() : dialog.current?.close()));
  const close = () => (helpIsOpen.value = false);
  return (
    <dialog ref={dialog} aria-labelledby="key-help" closedby="any" onClose={close}>
      <div class="bar">
        <h2 id="key-help">Keys</h2>
        <IconButton icon="close" label="Close" onClick={close} />
      </div>
      <dl class="facts">
        {KEY_HELP.map(([keys, effect]) => (
          <div key={effect}>
            <dt>
              {keys.map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dt>
            <dd>{effect}</dd>
          </div>
        ))}
        {POINTER_HELP.map(([gesture, effect]) => (
          <div key={gesture}>
            <dt>{gesture}</dt>
            <dd>{effect}</dd>
          </div>
        ))}
      </dl>
    </dialog>
  );
}
