// The library of `tickreel studio DIR` and of `tickreel site --reels`. See packing/library.py.
import { signal } from "@preact/signals";
import { fetchFromSite } from "../python/server";
import { pageError } from "../session/open-reel";
import { delay } from "../ui/delay";
import { causeOf, counted, fileSize, number } from "../ui/format";
import { byName } from "./columns";
import type { LibraryFile } from "./entry";
import type { Library } from "./library";
import { MOST_KEPT_BYTES, OfflineReels } from "./offline-reels";
import { library, openLibrary } from "./open-library";

const POLL_MS = 2000;

type ListedReel = Pick<LibraryFile, "name" | "size" | "stamp" | "program" | "ticks"> & {
  has_row: boolean;
};

interface Listing {
  title: string;
  reels: ListedReel[];
  is_local: boolean;
}

const listingPath = document.querySelector<HTMLMetaElement>("meta[name=tickreel-library]")?.content;
export const hasSiteLibrary = listingPath !== undefined;
export const isListingLoading = signal(false);

export async function openSiteLibrary(): Promise<void> {
  if (listingPath === undefined) return;
  isListingLoading.value = true;
  try {
    const kept = new OfflineReels(new URL(listingPath, document.baseURI));
    const listing: Listing = JSON.parse(await (await kept.readListing()).text());
    if (listing.is_local) followFolder(openLibrary(listing.title, localFiles(listing)));
    else openPublished(listing, kept);
  } catch (error) {
    pageError.value = `The list of reels cannot be read (${causeOf(error)}); reload the page to try again.`;
  } finally {
    isListingLoading.value = false;
  }
}

function pathOf({ name }: ListedReel): string {
  return `reels/${name.split("/").map(encodeURIComponent).join("/")}`;
}

function localFiles({ reels }: Listing): LibraryFile[] {
  return reels.map((reel) => ({
    ...reel,
    origin: { reel: pathOf(reel) },
    read: async () => (await fetchFromSite(pathOf(reel))).blob(),
  }));
}

/** Reels come, change and go while the page is open. */
async function followFolder(shown: Library): Promise<void> {
  let known = "";
  while (library.value === shown) {
    await delay(POLL_MS);
    if (document.hidden) continue;
    try {
      const text = await (await fetchFromSite(listingPath as string)).text();
      if (text !== known) shown.setFiles(localFiles(JSON.parse(text)));
      known = text;
      shown.note.value = null;
    } catch {
      shown.note.value = "The folder cannot be read now, so this table may be out of date.";
    }
  }
}

/** The smallest reels are verified and kept, as many as fit. The others wait to be asked for. */
function openPublished(listing: Listing, kept: OfflineReels): void {
  let bytes = 0;
  const bySize = listing.reels.toSorted(
    (one, other) => one.size - other.size || byName(one, other),
  );
  const wanted = bySize.filter(({ size }) => {
    bytes += size;
    return bytes <= MOST_KEPT_BYTES;
  });
  const isWanted = new Set(wanted);
  const readRow = async (reel: ListedReel) => (await fetchFromSite(`${pathOf(reel)}.json`)).json();
  const files = bySize.map((reel) => ({
    ...reel,
    origin: { reel: pathOf(reel) },
    isDeferred: !isWanted.has(reel),
    read: () => kept.read(pathOf(reel), reel.stamp, isWanted.has(reel)),
    readRow: reel.has_row ? () => readRow(reel) : undefined,
  }));
  const shown = openLibrary(listing.title, files);
  kept.onChange = (count) => {
    const most = `This page keeps the smallest, up to ${fileSize(MOST_KEPT_BYTES)}.`;
    const which = `${number(count)} of ${counted(files.length, "reel")}`;
    shown.note.value = `Kept for offline use: ${which}. ${wanted.length < files.length ? most : ""}`;
  };
  kept
    .keepOnly(
      new Blob([JSON.stringify(listing)]),
      wanted.map((reel) => [pathOf(reel), reel.stamp]),
    )
    .catch(() => {
      shown.note.value = "No reel is kept for offline use, which takes HTTPS and browser storage.";
    });
}
