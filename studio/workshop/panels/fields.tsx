// The small controls that the workshop's forms share.
import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import type { FormError } from "../../python/messages";
import { Choice, type ChoiceProps } from "../../ui/choice";
import { Icon } from "../../ui/icon";

export function sentenceCase(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1).replaceAll(/[-_]/g, " ");
}

/** The controls in it have their own names. */
export function Field({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    <div class="form-field">
      <span class="muted" aria-hidden="true">
        {label}
      </span>
      <div class="line">{children}</div>
    </div>
  );
}

export function ChoiceField({ caption, ...props }: ChoiceProps & { caption?: string }) {
  return (
    <Field label={caption ?? props.label}>
      <Choice {...props} />
    </Field>
  );
}

export interface InputProps<Kind> {
  label: string;
  value: Kind;
  /** Called for each value that is typed. */
  onValue(value: Kind): void;
}

/** It keeps what is no number yet, such as "-", until the focus leaves. */
export function NumberInput({ label, value, onValue }: InputProps<number>) {
  const typed = useSignal<string | null>(null);
  return (
    <input
      type="number"
      step="any"
      aria-label={label}
      value={typed.value ?? value}
      onInput={({ currentTarget }) => {
        typed.value = currentTarget.value;
        if (Number.isFinite(currentTarget.valueAsNumber)) onValue(currentTarget.valueAsNumber);
      }}
      onBlur={() => (typed.value = null)}
    />
  );
}

export function FlawNote({ flaw }: { flaw: Pick<FormError, "path" | "text"> | null }) {
  if (!flaw) return null;
  return (
    <p class="line toned bad flaw" role="alert">
      <Icon name="damaged" />
      <span>
        {flaw.path && <code>{flaw.path}: </code>}
        {flaw.text}
      </span>
    </p>
  );
}
