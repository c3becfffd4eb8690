import type { Signal } from "@preact/signals";
import type { ComponentChild } from "preact";
import { useRef } from "preact/hooks";
import { Button } from "./buttons";

interface TabsProps {
  panels: Record<string, ComponentChild>;
  chosen: Signal<string | null>;
  /** A panel that stays in the page once it has been shown. */
  lasting: string;
}

export function Tabs({ panels, chosen, lasting }: TabsProps) {
  const names = Object.keys(panels);
  const shown = names.find((name) => name === chosen.value) ?? (names[0] as string);
  const wasShown = useRef(false);
  wasShown.current ||= shown === lasting;
  const present = names.filter((name) => name === shown || (name === lasting && wasShown.current));

  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    chosen.value = names.at((names.indexOf(shown) + step) % names.length) ?? null;
    document.getElementById(`tab-${chosen.value}`)?.focus();
  };

  return (
    <div class="fill">
      <div class="tab-list" role="tablist" onKeyDown={onKeyDown}>
        {names.map((name) => (
          <Button
            key={name}
            id={`tab-${name}`}
            role="tab"
            aria-selected={name === shown}
            tabIndex={name === shown ? 0 : -1}
            onMouseDown={(event) => event.preventDefault() /* the arrows stay with the playhead */}
            onClick={() => (chosen.value = name)}
          >
            {name}
          </Button>
        ))}
      </div>
      {present.map((name) => (
        <div
          key={name}
          class="fill tab-panel"
          role="tabpanel"
          aria-labelledby={`tab-${name}`}
          hidden={name !== shown}
        >
          {panels[name]}
        </div>
      ))}
    </div>
  );
}
