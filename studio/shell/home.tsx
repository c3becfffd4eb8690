import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { edition } from "../edition";
import { CATALOG_FILE, type Catalog } from "../python/protocol";
import { fetchFromSite } from "../python/server";
import { openLinked } from "../session/open-reel";
import { Button } from "../ui/buttons";
import { DropArea } from "./drop-area";
import { OfflineNote } from "./offline-note";

export function Home() {
  return (
    <main class="page">
      <div class="stack page-column home">
        <div class="welcome">
          <div class="stack">
            <h2 class="lead">
              Tickreel runs a recorded Python game again, checks every tick, and lets you scrub
              through it.
            </h2>
            <p class="muted">
              No reel yet? Try a sample, or make one in the <a href="?workshop">Workshop</a>.
            </p>
            <OfflineNote />
          </div>
          <DropArea />
        </div>
        <h3>Samples</h3>
        <div class="cards">
          {edition.samples?.map(({ sample, title, text, picture }) => (
            <Button key={sample} class="card sample" onClick={() => openLinked({ sample })}>
              <img src={picture} alt="" width={640} height={320} />
              <strong>{title}</strong>
              <span class="muted">{text}</span>
            </Button>
          ))}
        </div>
        <OwnPrograms />
        <p class="wrap-line small-print">
          <a href="notices.txt">Licences</a>
        </p>
      </div>
    </main>
  );
}

function OwnPrograms() {
  const names = useSignal<string[]>([]);
  useEffect(() => {
    fetchFromSite(CATALOG_FILE)
      .then((response): Promise<Catalog> => response.json())
      .then(({ programs }) => (names.value = [...new Set(programs.map(({ name }) => name))]))
      .catch(() => {}); // opening a reel says what is wrong
  }, []);
  if (edition.python === "server") return null;
  if (names.value.length > 0) {
    return (
      <p class="wrap-line small-print">
        This studio also replays reels of {names.value.join(", ")}.
      </p>
    );
  }
  return (
    <p class="wrap-line small-print">
      To replay your own program, add it above, or start the studio with it:{" "}
      <code>tickreel studio --program game.py</code>
    </p>
  );
}
