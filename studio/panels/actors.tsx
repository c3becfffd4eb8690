import { useComputed } from "@preact/signals";
import type { Actor } from "../film/actors";
import type { Viewing } from "../session/viewing";
import { Button } from "../ui/buttons";
import { number } from "../ui/format";
import { VirtualList } from "../ui/virtual-list";

const ROW_HEIGHT = 26;
const MOST_ROWS = 7.5;

export function Actors({ viewing }: { viewing: Viewing }) {
  const actors = useComputed(() => [...viewing.actorsById.value.values()]).value;
  if (actors.length === 0) return null;
  const selected = viewing.focus.actor.value;
  return (
    <section class="actors" aria-label="Actors">
      <div class="bar">
        <h2>
          Actors <span class="aside">{number(actors.length)}</span>
        </h2>
      </div>
      <div
        class="fill"
        style={{ flex: `0 0 ${Math.min(actors.length, MOST_ROWS) * ROW_HEIGHT + 4}px` }}
      >
        <VirtualList
          label="Everyone in the run"
          items={actors}
          rowHeight={ROW_HEIGHT}
          reveal={actors.findIndex((actor) => actor.id === selected)}
          row={(actor) => <ActorRow key={actor.id} viewing={viewing} actor={actor} />}
        />
      </div>
    </section>
  );
}

function ActorRow({ viewing, actor }: { viewing: Viewing; actor: Actor }) {
  const { film, focus, playhead } = viewing;
  const look = useComputed(() => film.actorAt(actor.id, playhead.tick.value)?.look).value;
  const isSelected = focus.actor.value === actor.id;
  const isAway = actor.isDrawn && !look;
  const place = look && film.places.size > 1 ? film.places.get(look.place)?.name : "";
  return (
    <Button
      class="row"
      aria-pressed={isSelected}
      title={actor.name}
      onClick={() => (isSelected ? focus.clear() : focus.follow(actor.id))}
    >
      <span class={isAway ? "dot away" : "dot"} style={{ color: look?.color ?? actor.color }} />
      <span class="clip">{actor.name}</span>
      <span class="aside at-end">{isAway ? "away" : place}</span>
    </Button>
  );
}
