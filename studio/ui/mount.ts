import { type ComponentChild, render } from "preact";

/** Replaces the HTML file's placeholder with a page. */
export function mount(page: ComponentChild): void {
  const root = document.getElementById("app") as HTMLElement;
  root.replaceChildren();
  render(page, root);
}
