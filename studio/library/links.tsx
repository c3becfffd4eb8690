import { Button, FileButton } from "../ui/buttons";
import { openChosenFolder } from "./folders";
import { hasSiteLibrary, openSiteLibrary } from "./site-library";

/** The first page's buttons that open a library. */
export function LibraryLinks() {
  return (
    <div class="wrap-line small-print library-links">
      <FileButton label="Choose a folder of reels" onFiles={openChosenFolder} webkitdirectory>
        Choose a folder
      </FileButton>
      {hasSiteLibrary && <Button onClick={openSiteLibrary}>This site's reels</Button>}
    </div>
  );
}
