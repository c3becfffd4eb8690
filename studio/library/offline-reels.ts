import { fetchFromSite } from "../python/server";

/** How much a visit may download and cache without the user asking. */
export const MOST_KEPT_BYTES = 100e6;

/** A site's reels and their listing in the browser's cache, which only a secure page has. */
export class OfflineReels {
  onChange = (_count: number) => {};
  private readonly urls = new Set<string>();
  private opening: Promise<Cache> | undefined;

  constructor(private readonly listing: URL) {}

  /** Fetches the listing, and falls back on the cached one if the site does not answer. */
  async readListing(): Promise<Blob> {
    try {
      return await (await fetchFromSite(this.listing)).blob();
    } catch (error) {
      const kept = await this.find(this.listing.href);
      if (kept) return kept;
      throw error;
    }
  }

  /** Keeps this listing, and drops all reels but these, each a path and its stamp. */
  async keepOnly(listing: Blob, reels: [string, string][]): Promise<void> {
    const cache = await this.open();
    await cache.put(this.listing, new Response(listing));
    const wanted = new Set(reels.map((reel) => urlOf(...reel)));
    for (const { url } of await cache.keys()) {
      if (wanted.has(url)) this.urls.add(url);
      else if (url !== this.listing.href) await cache.delete(url);
    }
    this.onChange(this.urls.size);
  }

  async read(path: string, stamp: string, keeps: boolean): Promise<Blob> {
    const url = urlOf(path, stamp);
    const kept = await this.find(url);
    if (kept) return kept;
    const blob = await (await fetchFromSite(url)).blob();
    if (keeps) this.keep(url, blob).catch(() => {}); // the count then stays lower
    return blob;
  }

  private async keep(url: string, blob: Blob): Promise<void> {
    await (await this.open()).put(url, new Response(blob));
    this.onChange(this.urls.add(url).size);
  }

  private async find(url: string): Promise<Blob | undefined> {
    try {
      return await (await (await this.open()).match(url))?.blob();
    } catch {
      return undefined;
    }
  }

  private async open(): Promise<Cache> {
    this.opening ??= caches.open(`tickreel-library ${this.listing.pathname}`);
    return this.opening;
  }
}

/** A reel that has changed has another address, so a kept one is never out of date. */
function urlOf(path: string, stamp: string): string {
  return new URL(`${path}?${new URLSearchParams({ stamp })}`, document.baseURI).href;
}
