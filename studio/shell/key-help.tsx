import { Dialog } from "../ui/dialog";
import { type Pair, Pairs } from "../ui/pairs";
import { isHelpOpen, KEY_HELP } from "./keys";

const POINTER_HELP: Pair[] = [
  ["Drag", "Pans the map, scrubs the lanes, and pans them by their ruler"],
  ["Wheel or pinch", "Zooms the map or the lanes; with Shift, pans"],
];

export function KeyHelp() {
  if (!isHelpOpen.value) return null;
  const keyHelp = KEY_HELP.map(
    ([keys, effect]): Pair => [keys.map((key) => <kbd key={key}>{key}</kbd>), effect],
  );
  return (
    <Dialog title="Keys" onClose={() => (isHelpOpen.value = false)}>
      <Pairs pairs={[...keyHelp, ...POINTER_HELP]} />
    </Dialog>
  );
}
