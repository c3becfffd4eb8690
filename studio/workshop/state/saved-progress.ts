// Worlds may share a name, so saving replaces only the progress that the same play came from.
import { randomId } from "../../ui/random-id";
import type { Progress } from "./draft-store";
import type { WorldEditor } from "./world-editor";

/** The progress of all worlds of this one's name, since any may be an earlier file of it. */
export async function readSaves({ drafts, saved }: WorldEditor): Promise<Progress[]> {
  const { name } = saved.value;
  const saves = await drafts.read(`saves of ${name}`);
  if (saves) return saves;
  const only = await drafts.read(`progress of ${name}`);
  return only ? [only] : [];
}

/** Whether it was saved in this draft, or in the very same world. */
export function isOwn({ draft, saved }: WorldEditor, progress: Progress): boolean {
  return progress.draft === draft.value.id || progress.revision === saved.value.revision;
}

/** The id under which a play is saved. */
export function idOfPlay({ draft }: WorldEditor, from?: Progress): string {
  return (from?.draft === draft.value.id && from?.id) || randomId();
}

/** Says whether it was stored. */
export function storeSave(editor: WorldEditor, save: Progress & { id: string }): Promise<boolean> {
  const { id: draft } = editor.draft.value;
  const { revision } = editor.saved.value;
  return replace(editor, save.id, [{ ...save, draft, revision, savedAt: Date.now() }]);
}

export function deleteSave(editor: WorldEditor, { id }: Progress): Promise<boolean> {
  return replace(editor, id, []);
}

async function replace(editor: WorldEditor, id: string | undefined, by: Progress[]) {
  const others = (await readSaves(editor)).filter((each) => each.id !== id);
  const key = `saves of ${editor.saved.value.name}` as const;
  return editor.drafts.writeOne(key, [...by, ...others]);
}
