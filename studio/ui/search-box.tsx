import type { Signal } from "@preact/signals";

interface SearchBoxProps {
  label: string;
  query: Signal<string>;
  onEnter?(backwards: boolean): void;
}

export function SearchBox({ label, query, onEnter }: SearchBoxProps) {
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      value={query.value}
      onInput={(event) => (query.value = event.currentTarget.value.toWellFormed())}
      onKeyDown={(event) => event.key === "Enter" && onEnter?.(event.shiftKey)}
    />
  );
}
