import { useSignal } from "@preact/signals";
import type { ComponentChild } from "preact";

export function Tabs({ panels }: { panels: Record<string, () => ComponentChild> }) {
  const chosen = useSignal<string | null>(null);
  const names = Object.keys(panels);
  const shown = names.find((name) => name === chosen.value) ?? (names[0] as string);

  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    chosen.value = names.at((names.indexOf(shown) + step) % names.length) ?? null;
    document.getElementById(`tab-${chosen.value}`)?.focus();
  };

  return (
    <div class="tabs">
      <div class="tab-list" role="tablist" onKeyDown={onKeyDown}>
        {names.map((name) => (
          <button
            key={name}
            id={`tab-${name}`}
            type="button"
            role="tab"
            aria-selected={name === shown}
            tabIndex={name === shown ? 0 : -1}
            onMouseDown={(event) => event.preventDefault() /* the arrows stay with the playhead */}
            onClick={() => (chosen.value = name)}
          >
            {name}
          </button>
        ))}
      </div>
      <div class="tab-panel" role="tabpanel" aria-labelledby={`tab-${shown}`} key={shown}>
        {panels[shown]?.()}
      </div>
    </div>
  );
}
