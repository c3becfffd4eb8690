import { useSignal, useSignalEffect } from "@preact/signals";
import { complaint, openFile, openSource, session } from "./model/session";
import { Header } from "./panels/header";
import { Home } from "./panels/home";
import { KeyHelp } from "./panels/key-help";
import { Opening } from "./panels/opening";
import { Workspace } from "./panels/workspace";
import { keyOf } from "./ui/key-of";

export function App() {
  const isDragging = useSignal(false);
  const current = session.value;
  const viewing = current?.viewing.value;
  useSignalEffect(() => {
    document.title = session.value ? `${session.value.source.name} · Tickreel` : "Tickreel";
  });

  const onDragOver = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    isDragging.value = true;
  };
  const onDrop = (event: DragEvent) => {
    isDragging.value = false;
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    openDropped(event.dataTransfer);
  };

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the file input does the same by keyboard
    <div
      class="app"
      onDragOver={onDragOver}
      onDragLeave={(event) => {
        isDragging.value &&= event.relatedTarget !== null;
      }}
      onDrop={onDrop}
    >
      <Header session={current} />
      {complaint.value && (
        <p class="banner bad" role="alert">
          {complaint.value}
        </p>
      )}
      {!current && <Home />}
      {current && !viewing && <Opening session={current} />}
      {current && viewing && <Workspace key={keyOf(viewing)} session={current} viewing={viewing} />}
      {isDragging.value && <div class="drop-veil">Drop the reel to open it</div>}
      <KeyHelp />
    </div>
  );
}

function openDropped({ files, items }: DataTransfer): void {
  const reelAt = [...files].findIndex((file) => /\.reel$/i.test(file.name));
  const at = Math.max(0, reelAt);
  const file = files[at] as File;
  const isFolder = [...items]
    .filter((item) => item.kind === "file")
    [at]?.webkitGetAsEntry()?.isDirectory;
  if (isFolder) openSource({ name: file.name, blob: null, anyRevision: false });
  else openFile(file);
}
