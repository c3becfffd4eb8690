/** Up to 20 digits. Unlike `randomUUID`, it needs no HTTPS. */
export function randomId(): string {
  return crypto.getRandomValues(new BigUint64Array(1)).join("");
}
