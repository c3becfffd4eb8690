/** A player's name and token. The token makes them the same traveler again. A newcomer has none. */
export interface Identity {
  name: string;
  token?: string;
  /** Those of other rooms that were served at this address, the latest first. */
  earlierTokens?: string[];
}

const MAX_EARLIER_TOKENS = 15; // so that a hello stays within the size of a message

// Behind a proxy, one origin may have a room under each path.
const ITEM = `tickreel-traveler:${new URL(".", document.baseURI).pathname}`;
// A browser may refuse its storage. The traveler then lasts as long as the page.
let remembered: Identity | null = null;

export function keptIdentity(): Identity | null {
  try {
    const { name, token, earlierTokens = [] } = JSON.parse(localStorage.getItem(ITEM) ?? "{}");
    const isWhole = [name, token, ...earlierTokens].every((each) => typeof each === "string");
    return isWhole ? { name, token, earlierTokens: [...earlierTokens] } : remembered;
  } catch {
    return remembered;
  }
}

/** After a room has welcomed them, which may be another than the last time. */
export function welcomed(before: Identity, name: string, token: string): Identity {
  const known = before.token ? [before.token, ...(before.earlierTokens ?? [])] : [];
  const earlierTokens = known.filter((each) => each !== token).slice(0, MAX_EARLIER_TOKENS);
  return { name, token, earlierTokens };
}

export function keepIdentity(identity: Identity): void {
  remembered = identity;
  try {
    localStorage.setItem(ITEM, JSON.stringify(identity));
  } catch {
    console.info("This browser keeps no site data, so a reload makes a new traveler.");
  }
}
