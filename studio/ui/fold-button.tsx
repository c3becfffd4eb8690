import type { Signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { Button, IconButton } from "./buttons";

interface FoldButtonProps {
  /** What it folds, as in "Hide the details". */
  noun: string;
  isOpen: boolean;
  onToggle(isOpen: boolean): void;
}

/** It stands before a panel's title, and folds the panel down to that title. */
export function FoldButton({ noun, isOpen, onToggle }: FoldButtonProps) {
  return (
    <IconButton
      class="icon-button fold-button"
      icon={isOpen ? "down" : "right"}
      label={`${isOpen ? "Hide" : "Show"} ${noun}`}
      aria-expanded={isOpen}
      onClick={() => onToggle(!isOpen)}
    />
  );
}

interface FoldLinkProps {
  isOpen: Signal<boolean>;
  children: ComponentChildren;
}

/** A link that shows and hides what its words name. */
export function FoldLink({ isOpen, children }: FoldLinkProps) {
  return (
    <Button
      class="link"
      icon={isOpen.value ? "down" : "right"}
      aria-expanded={isOpen.value}
      onClick={() => (isOpen.value = !isOpen.value)}
    >
      {children}
    </Button>
  );
}
