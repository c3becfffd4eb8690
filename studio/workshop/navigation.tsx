// The ways between the workshop and the studio. The browser's Back and Forward take them too.
import { batch } from "@preact/signals";
import { goHome, load, session } from "../session/open-reel";
import { errand, errandInAddress, workshopBanner } from "../session/workshop-mode";
import { Icon } from "../ui/icon";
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
  if (errand.value === "edit") {
    workshopQuery = location.search;
    history.pushState(null, "", location.pathname);
  }
  errand.value = null;
}

function showWorkshop(): void {
  history.pushState(null, "", workshopQuery);
  errand.value = "edit";
}

addEventListener("popstate", () => (errand.value = errandInAddress()));

function ReelBanner({ reel }: { reel: File }) {
  if (session.value?.source.blob !== reel) return null;
  return (
    <section class="banner reel-banner" aria-label="Your reel">
      <div>You have just played this reel. It is only in this page until you download it.</div>
      <button type="button" onClick={() => saveFile(reel)}>
        <Icon name="download" />
        Download reel
      </button>
      <button type="button" onClick={showWorkshop}>
        Back to the workshop
      </button>
    </section>
  );
}
