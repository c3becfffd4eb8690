import { useSignal } from "@preact/signals";
import type { ObjectBrief } from "../../python/messages";
import { number } from "../../ui/format";
import { Icon } from "../../ui/icon";
import { SearchBox } from "../../ui/search-box";
import { VirtualList } from "../../ui/virtual-list";
import type { Bench } from "../state/world-editor";
import { Choice, sentenceCase } from "./fields";

export function ObjectList({ bench }: { bench: Bench }) {
  const query = useSignal("");
  const words = query.value.trim().toLowerCase();
  // A search looks in every place.
  const isListed = ({ name, id, kind, place }: ObjectBrief) =>
    words ? `${name} ${id} ${kind}`.toLowerCase().includes(words) : place === bench.place.value;
  const objects = bench.saved.value.objects.filter(isListed);
  objects.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  const picked = bench.picked.value;
  return (
    <section class="object-list" aria-label="Objects">
      <div class="filters">
        <h2>
          Objects <span class="count">{number(objects.length)}</span>
        </h2>
        <SearchBox
          label="Search"
          query={query}
          onEnter={() => bench.pick(objects[0]?.id ?? null)}
        />
      </div>
      {objects.length === 0 ? (
        <p class="empty scroller">{words ? "No object matches." : "This place is empty."}</p>
      ) : (
        <VirtualList
          label="Objects"
          items={objects}
          rowHeight={28}
          reveal={objects.findIndex(({ id }) => id === picked?.id)}
          revealsOnResize
          row={(object) => <Row bench={bench} object={object} />}
        />
      )}
      <AddObject bench={bench} />
    </section>
  );
}

function Row({ bench, object }: { bench: Bench; object: ObjectBrief }) {
  const { id, name, kind, behavior } = object;
  const recipe = bench.offer.recipes.find(({ start }) => start.kind === behavior);
  return (
    <button
      type="button"
      class="row"
      aria-pressed={bench.sheet.value?.id === id}
      onClick={() => bench.pick(id)}
    >
      <span class="clip">{name}</span>
      {bench.edits.value.has(id) && (
        <span class="unsaved-dot" role="img" aria-label="unsaved" title="Unsaved changes" />
      )}
      <span class="aside">
        {behavior === "none" ? kind.replaceAll("-", " ") : (recipe?.name.toLowerCase() ?? behavior)}
      </span>
    </button>
  );
}

function AddObject({ bench }: { bench: Bench }) {
  const kinds = bench.offer.object_kinds;
  const kind = useSignal(kinds[0] ?? "");
  const isAdding = bench.adding.value !== null;
  return (
    <div class="add-object">
      <Choice
        label="Kind of new object"
        value={kind.value}
        options={kinds.map((each) => [each, sentenceCase(each)])}
        onChoose={(chosen) => {
          kind.value = chosen;
          if (isAdding) bench.adding.value = chosen;
        }}
      />
      <button
        type="button"
        aria-pressed={isAdding}
        onClick={() => (bench.adding.value = isAdding ? null : kind.value)}
      >
        <Icon name="plus" />
        Add object
      </button>
    </div>
  );
}
