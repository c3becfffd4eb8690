/** The token makes its holder the same traveler again. A newcomer has none. */
export interface Identity {
  name: string;
  token?: string;
}

// Behind a proxy, one origin may have a room under each path.
const ITEM = `tickreel-traveler:${new URL(".", document.baseURI).pathname}`;
// A browser may refuse its storage. The traveler then lasts as long as the page.
let remembered: Identity | null = null;

export function keptIdentity(): Identity | null {
  try {
    const { name, token } = JSON.parse(localStorage.getItem(ITEM) ?? "{}");
    return typeof name === "string" && typeof token === "string" ? { name, token } : remembered;
  } catch {
    return remembered;
  }
}

export function keepIdentity(identity: Identity): void {
  remembered = identity;
  try {
    localStorage.setItem(ITEM, JSON.stringify(identity));
  } catch {
    console.info("This browser keeps no site data, so a reload makes a new traveler.");
  }
}
