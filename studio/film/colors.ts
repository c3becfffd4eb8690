export const COLORS = [
  "#3f7fe8",
  "#e2703a",
  "#149e8c",
  "#a45fd8",
  "#d6508f",
  "#8a9420",
  "#c98f45",
  "#5fb0c4",
];

/** Gives each state or kind that has no colour the next one, so that a few never look alike. */
export function wordColors(): (word: string) => string {
  const given = new Map<string, string>();
  return (word) => {
    if (!given.has(word)) given.set(word, COLORS[given.size % COLORS.length] as string);
    return given.get(word) as string;
  };
}
