import { useSignal } from "@preact/signals";
import type { ObjectBrief } from "../../python/messages";
import type { Tile, WorldEditor } from "../state/world-editor";
import { ChoiceField, Field } from "./fields";

/** A move is an edit of its own, like a drag on the map, and does not wait for "Save". */
export function Position({ editor, object }: { editor: WorldEditor; object: ObjectBrief }) {
  const { places } = editor.saved.value;
  const typed = useSignal<{ place?: string; x?: string; y?: string } | null>(null);
  const { place, x, y } = {
    place: object.place,
    x: String(object.at[0]),
    y: String(object.at[1]),
    ...typed.value,
  };
  const move = async (event: Event) => {
    event.preventDefault();
    const at: Tile = [Number(x), Number(y)];
    if (await editor.move(object.id, place, at)) typed.value = null;
  };
  const coordinate = (axis: "x" | "y", label: string, value: string) => (
    <input
      type="number"
      aria-label={label}
      title={label}
      required
      min={0}
      max={99_999}
      value={value}
      onInput={(event) => (typed.value = { ...typed.value, [axis]: event.currentTarget.value })}
    />
  );
  return (
    <form class="stack top-strip form-section" aria-label="Position" onSubmit={move}>
      {places.length > 1 && (
        <ChoiceField
          caption="Place"
          label="Its place"
          value={place}
          options={places.map(({ id, name }) => [id, name])}
          onChoose={(chosen) => (typed.value = { ...typed.value, place: chosen })}
        />
      )}
      <Field label="Tile">
        {coordinate("x", "Column", x)}
        {coordinate("y", "Row", y)}
        <button type="submit" disabled={typed.value === null}>
          Move
        </button>
      </Field>
    </form>
  );
}
