import { computed, signal } from "@preact/signals";

const NAMES = [
  "surface",
  "canvas",
  "line",
  "text",
  "muted",
  "accent",
  "good",
  "bad",
  "warn",
  "font",
] as const;
export type Theme = Record<(typeof NAMES)[number], string>;

const darkQuery = matchMedia("(prefers-color-scheme: dark)");
const isDark = signal(darkQuery.matches);
darkQuery.addEventListener("change", () => (isDark.value = darkQuery.matches));

/** The style sheet's variables, for what is painted on a canvas. */
export const theme = computed(() => {
  isDark.value;
  const style = getComputedStyle(document.documentElement);
  const entries = NAMES.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]);
  return Object.fromEntries(entries) as Theme;
});
