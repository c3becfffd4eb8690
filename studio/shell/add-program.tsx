import { useSignal } from "@preact/signals";
import { edition } from "../edition";
import { chosenFiles, droppedBySave, install, namesOf, remove } from "../session/added-programs";
import { addedPrograms } from "../session/open-reel";
import { Alert } from "../ui/alert";
import { Button, FileButton, IconButton } from "../ui/buttons";
import { Dialog } from "../ui/dialog";
import { Icon } from "../ui/icon";

export function AddProgramButton({ children = "Add program" }) {
  if (edition.python !== "page") return null;
  return <Button onClick={() => (chosenFiles.value = [])}>{children}</Button>;
}

/** A verdict must never pass for one on the site's program while added files stand in for it. */
export function AddedBanner() {
  const groups = addedPrograms.value;
  if (groups.length === 0 && droppedBySave.value === null) return null;
  return (
    <section class="line banner slim warn" aria-label="Added files" aria-live="polite">
      {groups.length > 0 ? (
        <>
          <p class="rest">
            <strong>Using added files: {namesOf(groups.flat())}.</strong> A program in them is
            checked in place of any other of its name.
          </p>
          <Button onClick={() => remove(...groups)}>Stop using them</Button>
        </>
      ) : (
        <>
          <p class="rest">
            The watched program was saved, so the added files are no longer used:{" "}
            {droppedBySave.value}.
          </p>
          <IconButton icon="close" label="Dismiss" onClick={() => (droppedBySave.value = null)} />
        </>
      )}
    </section>
  );
}

export function AddProgram({ files }: { files: File[] }) {
  const problem = useSignal<string | null>(null);
  const isBusy = useSignal(false);
  const close = () => (chosenFiles.value = null);
  const choose = (chosen: File[]) => {
    chosenFiles.value = chosen;
    problem.value = null;
  };
  const run = async () => {
    isBusy.value = true;
    problem.value = await install(files);
    isBusy.value = false;
    if (problem.value === null) close();
  };
  return (
    <Dialog title="Add program" onClose={close}>
      <div class="padded">
        <p class="note warn">
          <strong>Adding a program runs its code.</strong> It can read the reels that you open here
          and decides their verdict, so add only files that you trust.
        </p>
        <p>
          Choose a wheel, or a <code>.py</code> file together with the files that it imports or
          reads. They stay on this device, until you leave the page.
        </p>
        <div class="line">
          <FileButton label="Choose program files" multiple onFiles={choose}>
            Choose files
          </FileButton>
          <span class="clip aside rest">{namesOf(files) || "None chosen"}</span>
          <Button class="primary" disabled={files.length === 0 || isBusy.value} onClick={run}>
            {isBusy.value && <Icon name="busy" />}
            Add and run
          </Button>
        </div>
        <Alert class="note bad" text={problem.value} />
        {addedPrograms.value.length > 0 && (
          <ul class="items" aria-label="Added programs">
            {addedPrograms.value.map((group) => (
              <li key={namesOf(group)} class="line">
                <code class="clip rest">{namesOf(group)}</code>
                <IconButton
                  icon="close"
                  label={`Remove ${namesOf(group)}`}
                  onClick={() => remove(group)}
                />
              </li>
            ))}
          </ul>
        )}
      </div>
    </Dialog>
  );
}
