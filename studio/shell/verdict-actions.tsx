import { edition } from "../edition";
import { verifyAgain } from "../session/open-reel";
import type { Session } from "../session/session";
import { Button } from "../ui/buttons";
import { AddProgramButton } from "./add-program";

/** The buttons that act on a verdict without choosing another file. */
export function VerdictActions({ session: { verification } }: { session: Session }) {
  return (
    <>
      {verification.stopped.value && <Button onClick={() => verifyAgain()}>Verify again</Button>}
      {verification.conclusion.value?.program_missing && (
        <AddProgramButton>Choose its file</AddProgramButton>
      )}
      {verification.conclusion.value?.other_revision && edition.python !== "none" && (
        <Button onClick={() => verifyAgain({ anyRevision: true })}>
          Use the installed revision
        </Button>
      )}
    </>
  );
}
