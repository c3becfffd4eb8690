/** Lines wrap in a panel, so the carets beneath them would point at nothing. */
export function Traceback({ text }: { text: string }) {
  return <pre class="traceback">{text.replaceAll(/^ +[~^]+\n/gm, "")}</pre>;
}
