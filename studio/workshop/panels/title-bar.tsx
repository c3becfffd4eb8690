import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import icon from "../../../static/icon.svg";
import { Button } from "../../ui/buttons";

interface TitleBarProps {
  world?: string;
  /** Without it, as while a reel is being recorded, the name leads nowhere. */
  onLeave?(): void;
  children?: ComponentChildren;
}

export function TitleBar({ world, onLeave, children }: TitleBarProps) {
  useEffect(() => {
    document.title = [world, "Workshop", "Tickreel"].filter(Boolean).join(" · ");
  }, [world]);
  const brand = (
    <>
      <img src={icon} alt="" width={20} height={20} />
      Workshop
    </>
  );
  return (
    <header class="wrap-line header">
      <h1>
        {onLeave ? (
          <Button class="line brand" title="Back to the studio" onClick={onLeave}>
            {brand}
          </Button>
        ) : (
          <span class="line brand">{brand}</span>
        )}
      </h1>
      {world && (
        <span class="world-name clip" title={world}>
          {world}
        </span>
      )}
      {children}
    </header>
  );
}
