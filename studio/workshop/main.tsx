// The entry of the workshop, which the studio fetches when it is first shown.
import { useEffect } from "preact/hooks";
import { session } from "../session/open-reel";
import { workshopMode } from "../session/workshop-mode";
import { Toast } from "./panels/toast";
import { Branch } from "./play/branch";
import { dismiss } from "./state/notices";
import { Workshop } from "./state/workshop";
import { WorkshopView } from "./view";
import "../styles/workshop.css";
import "../styles/workshop-forms.css";

let workshop: Workshop | undefined;

export default function WorkshopPage() {
  useEffect(() => {
    session.value?.viewing.value?.playhead.pause();
    return dismiss;
  }, []);
  const branched = workshopMode.value === "branch" ? session.value : null;
  if (!branched) workshop ??= new Workshop(new URLSearchParams(location.search).has("host"));
  return (
    <div class="page-frame app workshop">
      {branched && <Branch key={branched} session={branched} />}
      {!branched && workshop && <WorkshopView workshop={workshop} />}
      <Toast />
    </div>
  );
}

// Leaving the page has ended its Python, and the draft is kept.
addEventListener("pageshow", ({ persisted }) => persisted && workshop && location.reload());
