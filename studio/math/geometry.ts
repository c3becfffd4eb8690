export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(high, value));
}

/** The smallest step of at least `least` that is one of `digits` times a power of ten. */
export function roundStep(least: number, digits = [1, 2, 5]): number {
  const decade = 10 ** Math.floor(Math.log10(least));
  return (digits.find((each) => each * decade >= least) ?? 10) * decade;
}
