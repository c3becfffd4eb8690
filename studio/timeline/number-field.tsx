import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { number } from "../ui/format";

interface NumberFieldProps {
  label: string;
  value: number | null;
  /** The largest value, for which it has room. */
  last: number;
  onFocus(): void;
  onEnter(typed: number): void;
  children: ComponentChildren;
}

/** Where the playhead is, as a whole number that can be typed over. */
export function NumberField({ label, value, last, onFocus, onEnter, children }: NumberFieldProps) {
  const draft = useSignal<string | null>(null);
  const commit = () => {
    const digits = draft.value?.replaceAll(/[\s,_]/g, "") ?? "";
    if (/^-?\d+$/.test(digits)) onEnter(Number(digits));
    draft.value = null;
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Escape") draft.value = null;
    if (event.key === "Escape" || event.key === "Enter")
      (event.currentTarget as HTMLElement).blur();
  };
  return (
    <div class="tick-field">
      <label>
        {label}
        <input
          type="text"
          inputMode="numeric"
          style={{ width: `${number(last).length + 2.5}ch` }}
          value={draft.value ?? (value === null ? "" : number(value))}
          onFocus={(event) => {
            onFocus();
            event.currentTarget.select();
          }}
          onInput={(event) => (draft.value = event.currentTarget.value)}
          onKeyDown={onKeyDown}
          onBlur={commit}
        />
      </label>
      <span>{children}</span>
    </div>
  );
}
