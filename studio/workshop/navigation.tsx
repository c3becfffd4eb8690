// Navigation between the workshop and the studio, also by the browser's Back and Forward.
import { batch } from "@preact/signals";
import { goHome, load, session } from "../session/open-reel";
import { workshopBanner, workshopMode, workshopModeInAddress } from "../session/workshop-mode";
import { Button } from "../ui/buttons";
import { saveFile } from "../ui/save";

let workshopQuery = "?workshop";

export function showReel(reel: File): void {
  batch(() => {
    workshopBanner.value = <ReelBanner reel={reel} />;
    load(reel.name, async () => reel, "play again");
    showStudio();
  });
}

export function showHome(): void {
  batch(() => {
    goHome();
    showStudio();
  });
}

export function showStudio(): void {
  if (workshopMode.value === "edit") {
    workshopQuery = location.search;
    history.pushState(null, "", location.pathname);
  }
  workshopMode.value = null;
}

function showWorkshop(): void {
  history.pushState(null, "", workshopQuery);
  workshopMode.value = "edit";
}

addEventListener("popstate", () => (workshopMode.value = workshopModeInAddress()));

function ReelBanner({ reel }: { reel: File }) {
  if (session.value?.source.blob !== reel) return null;
  return (
    <section class="wrap-line banner slim accent" aria-label="Your reel">
      <div>You have just played this reel. It is only in this page until you download it.</div>
      <Button icon="download" onClick={() => saveFile(reel)}>
        Download reel
      </Button>
      <Button onClick={showWorkshop}>Back to the workshop</Button>
    </section>
  );
}
