/** Typed or pasted text as the host takes it: without control characters or half an emoji. */
export function oneLine(text: string): string {
  return text.replaceAll(/[\p{Cc}\p{Cs}]/gu, " ").trim();
}
