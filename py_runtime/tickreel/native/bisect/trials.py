"""Says whether a commit gives the same run as the good one."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tickreel.editing.updating.trial import UpdateOptions, try_update
from tickreel.errors import Interrupted, ProgramMissing, UsageError
from tickreel.native.bisect.search import Judgement
from tickreel.native.compare.commits import CommitCheckout, Project
from tickreel.native.compare.version_process import (
    VersionProcess,
    enter,
    load_version,
    step_both,
    step_one,
)
from tickreel.native.compare.worktrees import Worktree
from tickreel.native.git import Commit, GitFailed
from tickreel.native.process import run_in_child
from tickreel.reel.reader import ReelFile
from tickreel.replay.compare.outcomes import SIDES
from tickreel.reports.comparison import Comparison
from tickreel.reports.comparison_verdicts import OLD_STRAYS
from tickreel.reports.updates import Update


class Trial(NamedTuple):
    """What one commit did. `failure` names the exception or hang that was its first difference."""

    commit: Commit
    judgement: Judgement
    why: str = ""
    tick: int | None = None
    failure: str | None = None
    comparison: Comparison | None = None


class CommitTester:
    """Runs commits on a reel, each in a worktree within `folder`.

    `borrowed` gathers the untracked files that they read.
    """

    def __init__(
        self,
        reel: Path,
        project: Project,
        good: Commit,
        folder: Path,
        *,
        ignore: Sequence[str],
        ignore_picture: bool,
    ) -> None:
        self.borrowed: set[str] = set()
        self._reel, self._project, self._folder = reel, project, folder
        # A reel holds none of an app's variables, so those alone do not change the run.
        self._ignored = {"variables", "constants", *["picture"] * ignore_picture}
        self._step_both = partial(step_both, reel, ignore=ignore)
        self._options = UpdateOptions([*ignore, *["screen"] * ignore_picture])
        self._needs_untracked = self._goes_by_reel = False
        self._good = self._checkout(good)

    def problem_of_good(self) -> str | None:
        """Why the good commit is not good. It ends a sentence."""
        problem = self._problem_of_good()
        if problem is not None and self._good.worktree.borrow_untracked_data():
            self._needs_untracked, problem = True, self._problem_of_good()
        return problem

    def test(self, commit: Commit) -> Trial:
        try:
            checkout = self._checkout(commit)
        except GitFailed as error:
            return Trial(commit, "skipped", str(error))
        try:
            found, old, new = self._step_both(self._good, checkout, with_variables=False)
            if new.has_failed and checkout.worktree.borrow_untracked_data():
                found, old, new = self._step_both(self._good, checkout, with_variables=False)
            if old.error is not None:
                raise old.error
            self.borrowed |= checkout.borrowed_among(new.files_read)
            trial = self._trial(commit, checkout, found and checkout.without_folder_in(found), new)
            is_open = trial.judgement != "skipped" and trial.failure is None
            return self._by_reel(trial, checkout) if self._goes_by_reel and is_open else trial
        finally:
            checkout.worktree.remove()

    def explain(self, parent: Commit, bad: Trial) -> Comparison | None:
        """Compares a bad commit with a good one before it, an app's variables too."""
        before, after = self._checkout(parent), self._checkout(bad.commit)
        found, old, new = self._step_both(before, after)
        needy = [each for each, version in ((before, old), (after, new)) if version.has_failed]
        if [each for each in needy if each.worktree.borrow_untracked_data()]:
            found, old, new = self._step_both(before, after)
        if old.error or before.why_unusable(old):
            return None
        if isinstance(new.error, Interrupted) and found is None:
            return Comparison(sides=SIDES, verdict="interrupted", message=str(new.error))
        if found is None or found.verdict != "different":
            return None
        if old.strayed is not None:  # it is good, so only its shape is not the reel's
            found.message = found.message.replace(OLD_STRAYS.format(tick=old.strayed.tick), "")
        return after.without_folder_in(before.without_folder_in(found))

    def _checkout(self, commit: Commit) -> CommitCheckout:
        worktree = Worktree(self._project.repository, commit, self._folder)
        if self._needs_untracked:
            worktree.borrow_untracked_data()
        return CommitCheckout(self._project, worktree)

    def _problem_of_good(self) -> str | None:
        version = step_one(self._reel, self._good)
        is_misnamed = any(file and not file.exists() for file in self._project.files.values())
        if version.error and (is_misnamed or isinstance(version.error, ProgramMissing)):
            raise version.error  # it is no fault of the commit
        if problem := self._good.why_unusable(version):
            return problem
        if version.error is not None:
            return self._good.without_folder(str(version.error))
        self._good.require_used(version.files_read)
        self.borrowed |= self._good.borrowed_among(version.files_read)
        if (strayed := _mismatch_in_words(version)) is not None:
            update = self._dry_run(self._good)
            self._goes_by_reel = update.exit_code() == 0
            found, first = update.divergence, version.strayed
            if found and first and found.tick > first.tick:  # before it, only the shape differs
                strayed = f"at tick {found.tick:,}, the run differs"
            if not self._goes_by_reel:
                return f"{strayed}; name a commit that gives the recorded run."
        if version.other_screen is not None and "picture" not in self._ignored:
            return (
                f"at tick {version.other_screen:,}, its screen is not the reel's; name a commit "
                "that gives the recorded run, or add --ignore-picture."
            )
        return None

    def _dry_run(self, checkout: CommitCheckout) -> Update:
        return run_in_child(partial(_try_update, self._reel.absolute(), checkout, self._options))

    def _by_reel(self, trial: Trial, checkout: CommitCheckout) -> Trial:
        """The good commit may lack a field that the reel has, or have one that the reel lacks."""
        update = self._dry_run(checkout)
        if update.exit_code() == 0:
            return Trial(trial.commit, "good")
        if update.divergence is None:
            return Trial(trial.commit, "skipped", checkout.without_folder(update.message))
        tick = update.divergence.tick
        return trial._replace(judgement="bad", why=f"it differs at tick {tick:,}.", tick=tick)

    def _trial(
        self,
        commit: Commit,
        checkout: CommitCheckout,
        found: Comparison | None,
        new: VersionProcess,
    ) -> Trial:
        firsts = {} if found is None else found.firsts
        firsts = {aspect: tick for aspect, tick in firsts.items() if aspect not in self._ignored}
        tick = min(firsts.values(), default=None)
        has_differed = tick is not None and new.last is not None and tick < new.last.tick
        if not (has_differed and new.load_problem()) and (problem := checkout.why_unusable(new)):
            return Trial(commit, "skipped", problem)
        if tick is None and new.error is not None:
            if not isinstance(new.error, Interrupted) or new.last is None:
                return Trial(commit, "skipped", checkout.without_folder(str(new.error)))
            failure = "dies" if new.error.timeout is None else "hangs"
            tick = new.last.tick + 1
            return Trial(commit, "bad", f"it {failure} at tick {tick:,}.", tick, failure)
        assert found is not None
        if tick is None and found.verdict == "incomplete":
            if found.ticks_compared == 0:
                raise UsageError(found.message)
            return Trial(commit, "skipped", found.message)
        if tick is None:
            return Trial(commit, "good")
        if firsts.get("crash") == tick and new.last is not None and new.last.raised is not None:
            failure = f"raises {new.last.raised.type}"
            return Trial(commit, "bad", f"it {failure} at tick {tick:,}.", tick, failure, found)
        return Trial(commit, "bad", f"it differs at tick {tick:,}.", tick, None, found)


def _try_update(path: Path, checkout: CommitCheckout, options: UpdateOptions) -> Update:
    enter(checkout)
    with ReelFile(path) as reel:
        program = load_version(checkout, reel, path)
    return try_update(path, [program], None, options)


def _mismatch_in_words(version: VersionProcess) -> str | None:
    """A version from before the recorded crash came in is good."""
    if (outcome := version.strayed) is None or outcome.mismatch is None:
        return None
    if outcome.mismatch.reason == "crash_gone":
        return None
    return f"at tick {outcome.tick:,}, {outcome.mismatch.problem}"
