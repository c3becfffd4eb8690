"""Finds the commit that changed a reel's run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tickreel.errors import UsageError
from tickreel.native.bisect.search import Search
from tickreel.native.bisect.trials import CommitTester, Trial
from tickreel.native.compare.commits import Project, borrowed_in_words
from tickreel.native.compare.worktrees import temporary_folder
from tickreel.native.git import Commit, Repository
from tickreel.reel.reader import ReelFile
from tickreel.reel.survey import survey
from tickreel.reports.comparison import Comparison

OnTrial = Callable[[Trial, int | None], None]
"""Hears of each commit that was run, and of how many candidates are left, once that is known."""


@dataclass
class Bisection:
    """What a bisection found.

    One of `candidates` changed the run, and there are none if the bad end is not bad.
    `comparison` is of `last_good` and the last of them.
    """

    candidates: list[Commit]
    message: str
    trials: list[Trial]
    last_good: Commit | None = None
    comparison: Comparison | None = None

    @property
    def verdict(self) -> str:
        return {0: "unchanged", 1: "found"}.get(len(self.candidates), "ambiguous")

    def exit_code(self) -> int:
        return int(self.verdict != "found")

    def to_dict(self, *, details: bool) -> dict[str, Any]:
        found = self.comparison
        return {
            "format": 1,
            "verdict": self.verdict,
            "message": self.message,
            "candidates": [*map(_as_dict, self.candidates)],
            "last_good": self.last_good and _as_dict(self.last_good),
            "trials": [{**_as_dict(x.commit), "judgement": x.judgement} for x in self.trials],
            "comparison": found and (found if details else found.without_details()).to_dict(),
        }


def _as_dict(commit: Commit) -> dict[str, str | None]:
    return {"hash": commit.hash or None, "subject": commit.subject}


def bisect(
    reel: Path,
    specs: Sequence[str],
    good_name: str,
    bad_name: str | None,
    *,
    ignore: Sequence[str],
    ignore_picture: bool,
    on_trial: OnTrial,
) -> Bisection:
    """Takes what the command's options name."""
    with ReelFile(reel) as file:
        survey(file)
        recorded_at, is_app = file.header.commit, file.header.kind == "app"
    project = Project(specs)
    repository = project.repository
    good = repository.commit(good_name)
    bad = repository.commit("HEAD" if bad_name is None else bad_name)
    _require_ancestor(repository, good, bad)
    commits = repository.between(good, bad)
    if bad_name is None and repository.has_uncommitted_work():
        commits.append(Commit("", "", (bad.hash,)))
    if not commits:
        raise UsageError(f"Nothing comes after {good.name}; name an earlier commit with --good.")

    with temporary_folder() as folder:
        tester = CommitTester(
            reel, project, good, folder, ignore=ignore, ignore_picture=ignore_picture
        )
        if problem := tester.problem_of_good():
            is_news = recorded_at and not good.hash.startswith(recorded_at)
            hint = f" The reel was recorded at {str(recorded_at)[:10]}." if is_news else ""
            raise UsageError(f"Commit {good.name} is not good: {problem}{hint}")
        found = _Bisector(repository, tester, on_trial).run(good, commits)
    if is_app and not found.candidates:
        aside = "variables and its screen" if ignore_picture else "variables"
        found.message += f" An app's {aside} do not count; `compare --against-commit` shows them."
    if tester.borrowed:
        found.message += f" {borrowed_in_words(tester.borrowed)}"
    return found


def _require_ancestor(repository: Repository, good: Commit, bad: Commit) -> None:
    base = repository.common_ancestor(good, bad)
    if base is not None and base.hash == good.hash:
        return
    if base is None:
        advice = repository.shallow_advice() or "they have no history in common"
    elif base.hash == bad.hash:
        advice = "--good is the earlier commit, and --bad the later"
    else:
        advice = f"their histories part at {base.name}, so try that as --good"
    raise UsageError(f"Commit {good.name} is no ancestor of {bad.name}; {advice}.")


class _Bisector:
    """One bisection, whose good commit has been checked."""

    def __init__(self, repository: Repository, tester: CommitTester, on_trial: OnTrial) -> None:
        self._repository, self._tester, self._on_trial = repository, tester, on_trial
        self._trials: dict[str, Trial] = {}
        self._end: Trial | None = None

    def run(self, good: Commit, commits: list[Commit]) -> Bisection:
        self._trials[good.hash] = first = Trial(good, "good")
        self._on_trial(first, None)
        end = self._try(commits[-1])
        if end.judgement == "skipped" and not end.commit.hash and len(commits) > 1:
            commits.pop()  # half-written work hides nothing that was committed before it
            if (head := self._try(commits[-1])).judgement != "good":
                end = head
        if end.judgement == "skipped":
            raise UsageError(
                f"The bad end, {end.commit.name}, cannot be judged: {end.why} Mend it, or name "
                "another with --bad."
            )
        if end.judgement == "good":
            message = f"No change was found: {end.commit.name} gives the same run as {good.name}."
            return Bisection([], message, [*self._trials.values()])
        self._end = end
        candidates, last_good = self._narrow(good, commits)
        bad = self._trials[candidates[-1].hash]
        comparison = self._tester.explain(last_good, bad)
        if comparison is None:  # a commit that is only known to be good from a later one
            last_good, comparison = good, bad.comparison
        message = _conclusion(candidates, bad, end)
        return Bisection(candidates, message, [*self._trials.values()], last_good, comparison)

    def _narrow(self, good: Commit, commits: list[Commit]) -> tuple[list[Commit], Commit]:
        """The candidates, and the good commit before the first of them."""
        search = Search(commits)
        while (commit := search.choose()) is not None:
            self._try(commit, search)
        candidates = search.candidates()
        among = {commit.hash: commit for commit in (good, *commits)}
        parent = next(among[each] for each in candidates[0].parents if each in among)
        # A branch that began before the good commit is searched from its start, if that is good.
        for name in candidates[0].parents if len(candidates) == 1 else ():
            if name not in among:
                tip = self._repository.commit(name)
                start = self._repository.common_ancestor(parent, tip)
                if start and [self._try(x).judgement for x in (start, tip)] == ["good", "bad"]:
                    return self._narrow(start, self._repository.between(start, tip))
        return candidates, parent

    def _try(self, commit: Commit, search: Search | None = None) -> Trial:
        is_new = commit.hash not in self._trials
        if is_new:
            self._trials[commit.hash] = self._unless_hidden(self._tester.test(commit))
        trial = self._trials[commit.hash]
        if search is not None:
            search.note(commit, trial.judgement)
        if is_new:
            self._on_trial(trial, len(search.candidates()) if search else None)
        return trial

    def _unless_hidden(self, trial: Trial) -> Trial:
        """Skips a commit whose own failure comes too early to show the bad end's change."""
        end = self._end
        if end is None or trial.failure is None or trial.tick is None or end.tick is None:
            return trial
        if trial.tick > end.tick or (trial.tick, trial.failure) == (end.tick, end.failure):
            return trial
        why = f"it {trial.failure} at tick {trial.tick:,}, which the bad end does not."
        return Trial(trial.commit, "skipped", why)


def _conclusion(candidates: list[Commit], bad: Trial, end: Trial) -> str:
    if len(candidates) > 1:
        message = (
            f"One of these {len(candidates):,} changed the run. All but the last were skipped, so "
            "it cannot be told which."
        )
    elif bad.commit.hash:
        message = f"The run was changed by {bad.commit.title}"
        message += "" if message.endswith((".", "!", "?")) else "."
    else:
        message = "The run was changed by the uncommitted work."
    if bad.tick != end.tick:
        message += (
            f" A later change matters too: {end.commit.name} first differs at tick {end.tick:,}, "
            f"and {bad.commit.name} at tick {bad.tick:,}."
        )
    return message
