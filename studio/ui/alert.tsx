/** A problem that screen readers announce. It shows nothing while there is no text. */
export function Alert(props: { class: string; text: string | null }) {
  if (!props.text) return null;
  return (
    <p class={props.class} role="alert">
      {props.text}
    </p>
  );
}
