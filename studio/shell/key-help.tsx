import { Dialog } from "../ui/dialog";
import { isHelpOpen, KEY_HELP } from "./keys";

const POINTER_HELP = [
  ["Drag", "Pans the map, scrubs the lanes, and pans them by their ruler"],
  ["Wheel or pinch", "Zooms the map or the lanes; with Shift, pans"],
];

export function KeyHelp() {
  if (!isHelpOpen.value) return null;
  return (
    <Dialog title="Keys" onClose={() => (isHelpOpen.value = false)}>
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
    </Dialog>
  );
}
