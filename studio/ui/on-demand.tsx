import { signal } from "@preact/signals";
import type { FunctionComponent } from "preact";

/** A component whose code is fetched when it is first shown. */
export function onDemand<Props extends object>(
  load: () => Promise<{ default: FunctionComponent<Props> }>,
) {
  const loaded = signal<FunctionComponent<Props> | "failed" | null>(null);
  let isAsked = false;
  return (props: Props) => {
    if (!isAsked) {
      isAsked = true;
      load().then(
        (module) => (loaded.value = module.default),
        () => (loaded.value = "failed"),
      );
    }
    const Component = loaded.value;
    if (Component === "failed") return <p class="aside">This did not load; reload the page.</p>;
    return Component && <Component {...props} />;
  };
}
