const keys = new WeakMap<object, number>();
let next = 0;

/** A key that makes a component start afresh when it is given another object. */
export function keyOf(object: object): number {
  const key = keys.get(object) ?? next++;
  keys.set(object, key);
  return key;
}
