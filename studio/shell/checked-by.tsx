// Says which Python checked the reel, and what the other one found.
import { edition } from "../edition";
import { pythonOf } from "../python/choice";
import type { Conclusion } from "../python/messages";
import { ranSameCode } from "../session/local-check";
import { series, verifyAgain } from "../session/open-reel";
import type { Session } from "../session/session";
import { Button } from "../ui/buttons";
import { counted, number } from "../ui/format";

const OTHER_CODE = "The two ran different versions of the program.";

export function CheckedBy({ session }: { session: Session }) {
  const file = series.value?.whole ?? session;
  const text = ownPython(file);
  if (file.source.local && pythonOf(file.source) !== "page") return <LocalRun session={file} />;
  return text ? <p class="wrap-line banner">{text}</p> : <BrowserRun session={file} />;
}

function ownPython({ verification }: Session): string | undefined {
  const python = verification.conclusion.value?.checked_on;
  if (verification.python !== "server" || !python) return edition.provenance;
  return `Checked on this machine by ${python}, not in the browser.`;
}

function LocalRun({ session: { source, verification } }: { session: Session }) {
  const { browser, film } = source.local as NonNullable<typeof source.local>;
  const local = verification.conclusion.value;
  const isOtherCode = typeof local?.source_hash === "string" && !ranSameCode(browser, local);
  const shown = film ? "You see the film of that check." : "You see that replay.";
  return (
    <section class="wrap-line banner" aria-label="Who checked">
      <p>
        {inBrowser(browser)} {local && `${locally(local, film)} ${shown}`}
        {!verification.verdict.value && "The local Python is checking it."}{" "}
        {isOtherCode && OTHER_CODE}
      </p>
      <Button onClick={() => verifyAgain({ staysInBrowser: true })}>
        Show the browser's result
      </Button>
    </section>
  );
}

function BrowserRun({ session: { fallback } }: { session: Session }) {
  const check = fallback.check.value;
  if (fallback.isChecking.value) {
    return <p class="wrap-line banner">Asking what the local Python makes of this reel…</p>;
  }
  if (fallback.problem.value) {
    return <p class="wrap-line banner">The local Python gave no result: {fallback.problem}.</p>;
  }
  if (!check) return null;
  const { conclusion, source } = check;
  return (
    <section class="wrap-line banner" aria-label="Who checked">
      <p>
        You see this browser's result.{" "}
        {conclusion
          ? locally(conclusion, source.local?.film)
          : "The local Python can run the reel."}{" "}
        {!check.isSameCode && OTHER_CODE}
      </p>
      {check.isPreferred && (
        <Button onClick={() => verifyAgain(source)}>Show the local result</Button>
      )}
    </section>
  );
}

function inBrowser({ verdict, reason, diverged_at, drawing_lacks }: Conclusion): string {
  if (drawing_lacks) return `This browser matched the run, but lacks ${drawing_lacks} to draw it.`;
  if (verdict === "interrupted") return "This browser could not finish the replay.";
  if (verdict !== "diverged") return "This browser cannot run the program.";
  const from = diverged_at === null ? "" : ` from tick ${number(diverged_at)}`;
  return `This browser's replay differs${from}${reason === "rounding" ? " in last digits" : ""}.`;
}

function locally(local: Conclusion, film?: Blob | null): string {
  const python = `${local.checked_on ?? "Python"} on ${film ? "the sender's" : "this"} machine`;
  const ticks = counted(local.ticks_checked, "tick");
  if (local.verdict === "verified") return `${python} verified all ${ticks}.`;
  if (local.verdict === "incomplete") return `${python} matched ${ticks} of an incomplete run.`;
  if (local.verdict !== "diverged") return `${python} could not check it.`;
  const at = local.diverged_at === null ? "" : ` at tick ${number(local.diverged_at)}`;
  return `${python} diverged${at}.`;
}
