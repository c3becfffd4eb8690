import { Icon } from "./icon";

export function Waiting({ children }: { children: string }) {
  return (
    <p class="line empty centered">
      <Icon name="busy" />
      {children}
    </p>
  );
}
