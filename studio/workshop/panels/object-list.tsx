import { useSignal } from "@preact/signals";
import type { ObjectBrief } from "../../python/messages";
import { Button } from "../../ui/buttons";
import { Choice } from "../../ui/choice";
import { number } from "../../ui/format";
import { SearchBox } from "../../ui/search-box";
import { VirtualList } from "../../ui/virtual-list";
import type { WorldEditor } from "../state/world-editor";
import { sentenceCase } from "./fields";

export function ObjectList({ editor }: { editor: WorldEditor }) {
  const query = useSignal("");
  const words = query.value.trim().toLowerCase();
  // A search looks in every place.
  const isListed = ({ name, id, kind, place }: ObjectBrief) =>
    words ? `${name} ${id} ${kind}`.toLowerCase().includes(words) : place === editor.place.value;
  const objects = editor.saved.value.objects.filter(isListed);
  objects.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  const picked = editor.picked.value;
  return (
    <section class="fill object-list" aria-label="Objects">
      <div class="filters">
        <h2>
          Objects <span class="aside">{number(objects.length)}</span>
        </h2>
        <SearchBox
          label="Search"
          query={query}
          onEnter={() => editor.pick(objects[0]?.id ?? null)}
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
          row={(object) => <Row editor={editor} object={object} />}
        />
      )}
      <AddObject editor={editor} />
    </section>
  );
}

function Row({ editor, object }: { editor: WorldEditor; object: ObjectBrief }) {
  const { id, name, kind, behavior } = object;
  const recipe = editor.choices.recipes.find(({ start }) => start.kind === behavior);
  return (
    <Button
      class="row"
      aria-pressed={editor.formState.value?.id === id}
      onClick={() => editor.pick(id)}
    >
      <span class="clip">{name}</span>
      {editor.edits.all.value.has(id) && (
        <span class="dot toned warn" role="img" aria-label="unsaved" title="Unsaved changes" />
      )}
      <span class="aside fixed at-end">
        {behavior === "none" ? kind.replaceAll("-", " ") : (recipe?.name.toLowerCase() ?? behavior)}
      </span>
    </Button>
  );
}

function AddObject({ editor }: { editor: WorldEditor }) {
  const kinds = editor.choices.object_kinds;
  const kind = useSignal(kinds[0] ?? "");
  const isAdding = editor.adding.value !== null;
  return (
    <div class="line bottom-strip add-object">
      <Choice
        label="Kind of new object"
        value={kind.value}
        options={kinds.map((each) => [each, sentenceCase(each)])}
        onChoose={(chosen) => {
          kind.value = chosen;
          if (isAdding) editor.adding.value = chosen;
        }}
      />
      <Button
        icon="plus"
        aria-pressed={isAdding}
        onClick={() => (editor.adding.value = isAdding ? null : kind.value)}
      >
        Add object
      </Button>
    </div>
  );
}
