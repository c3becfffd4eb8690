import { useSignal } from "@preact/signals";
import { explainStop } from "../model/interruption";
import { complaint, goHome, loading, openFile, type Session } from "../model/session";
import { Stopped } from "../python/client";
import { Icon } from "../ui/icon";
import { keyOf } from "../ui/key-of";
import { ProgressBar, Status } from "./status";

export const FILE_INPUT = "open-recording";

export function Header({ session }: { session: Session | null }) {
  const name = session?.source.name ?? loading.value;
  const isRunning = session !== null && session.verification.verdict.value === null;
  const onChange = ({ currentTarget: input }: { currentTarget: HTMLInputElement }) => {
    const file = input.files?.[0];
    if (file) openFile(file);
    input.value = ""; // so that the same file can be chosen again
  };
  return (
    <header class="header">
      <h1>
        <button type="button" class="brand" title="Back to the start" onClick={goHome}>
          <img src="icon.svg" alt="" width={20} height={20} />
          Tickreel
        </button>
      </h1>
      {name !== null && (
        <span class="file-name" title={name}>
          {name}
        </span>
      )}
      <Status session={session} />
      {isRunning && <ProgressBar session={session} />}
      <div class="header-actions">
        {(isRunning || loading.value !== null) && (
          <button
            type="button"
            onClick={() => (session ? session.verification.cancel() : goHome())}
          >
            Cancel
          </button>
        )}
        {session && !isRunning && <Downloads key={keyOf(session)} session={session} />}
      </div>
      <label class="button file-button">
        Open
        <input id={FILE_INPUT} type="file" aria-label="Open recording" onChange={onChange} />
      </label>
    </header>
  );
}

function Downloads({ session: { source, verification } }: { session: Session }) {
  const withDetails = useSignal(false);
  const isBusy = useSignal(false);
  const download = async (format: "json" | "html") => {
    isBusy.value = true;
    try {
      const report = await verification.report(withDetails.value);
      save(`${source.name.replace(/\.reel$/i, "")}-report.${format}`, report[format]);
    } catch (error) {
      if (!(error instanceof Stopped)) throw error;
      complaint.value = explainStop(error);
    } finally {
      isBusy.value = false;
    }
  };
  return (
    <>
      <label class="check" title="Adds differing values and tracebacks, which may be private">
        <input
          type="checkbox"
          checked={withDetails.value}
          onChange={(event) => (withDetails.value = event.currentTarget.checked)}
        />
        Details
      </label>
      <div class="button-pair">
        <button
          type="button"
          title="As JSON"
          disabled={isBusy.value}
          onClick={() => download("json")}
        >
          <Icon name={isBusy.value ? "busy" : "download"} />
          Download report
        </button>
        <button
          type="button"
          aria-label="Download as HTML"
          title="The report as a page to read"
          disabled={isBusy.value}
          onClick={() => download("html")}
        >
          HTML
        </button>
      </div>
    </>
  );
}

function save(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
