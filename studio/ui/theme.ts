import { computed, signal } from "@preact/signals";
import { THEME_NAMES, type Theme } from "./painting";

const darkQuery = matchMedia("(prefers-color-scheme: dark)");
const isDark = signal(darkQuery.matches);
darkQuery.addEventListener("change", () => (isDark.value = darkQuery.matches));

/** The style sheet's variables, for what is painted on a canvas. */
export const theme = computed(() => {
  isDark.value;
  const style = getComputedStyle(document.documentElement);
  const entries = THEME_NAMES.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]);
  return Object.fromEntries(entries) as Theme;
});
