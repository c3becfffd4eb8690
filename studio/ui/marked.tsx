/** Its one group is the query, so that splitting by it keeps the matches. */
export function patternOf(query: string): RegExp | null {
  const literal = query.replaceAll(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return literal ? new RegExp(`(${literal})`, "i") : null;
}

/** A text with the matches of a search marked. */
export function marked(text: string, pattern: RegExp | null) {
  if (!pattern) return text;
  return text.split(pattern).map((each, at) => (at % 2 ? <mark key={at}>{each}</mark> : each));
}
