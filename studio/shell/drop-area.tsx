import { LibraryLinks } from "../library/links";
import { Button } from "../ui/buttons";
import { Icon } from "../ui/icon";
import { FILE_INPUT } from "./header";

export function DropArea() {
  return (
    <div class="stack drop-area">
      <Icon name="file" />
      <strong>Drop a reel or a series here</strong>
      <Button class="primary" onClick={() => document.getElementById(FILE_INPUT)?.click()}>
        Choose a file
      </Button>
      <LibraryLinks />
      <span class="wrap-line small-print">
        <Icon name="lock" />
        Your file stays on this device
      </span>
    </div>
  );
}
