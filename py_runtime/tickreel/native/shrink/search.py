"""The search for a smaller run. What it tries depends only on what reproduced before."""

from collections import defaultdict, deque
from collections.abc import Callable, Container, Hashable, Iterable, Iterator
from itertools import groupby, islice, pairwise

from tickreel.native.shrink.causes import Candidate, Causes

TryInOrder = Callable[[Iterable[Candidate]], Iterator[int | None]]
"""Gives, for each candidate, after how many ticks it reproduces, or None. It may read ahead."""

_Group = list[int]
_Change = Callable[[Candidate, Container[int]], Candidate]

_MOST_KINDS = 40
_FIRST_PATIENCE = 24


class Search:
    """`found` has each run that has reproduced, cut off where it did. The last is the smallest."""

    def __init__(self, causes: Causes, start: Candidate, try_in_order: TryInOrder) -> None:
        self.found = [start]
        self.replays = 0
        self._causes, self._try_in_order = causes, try_in_order
        self._contents = causes.contents(start)
        self._failed: set[int] = set()
        self._patience = _FIRST_PATIENCE
        self._has_given_up = False

    @property
    def best(self) -> Candidate:
        return self.found[-1]

    def run(self) -> None:
        """Ends after a whole round without success, so no single input or tick can go."""
        causes = self._causes
        self._halve(self._kinds(), causes.without_inputs)
        self._halve(causes.chapters(self.best), causes.without_ticks)
        self._shorten_early()
        while True:
            before, self._has_given_up = self.best, False
            self._remove_inputs(causes.without_inputs)
            self._remove_ticks()
            if self._has_given_up:
                self._patience *= 2
            elif self.best is before:
                self._remove_pairs()
                self._simplify()
                if self.best is before and not self._has_given_up:
                    return
                self._patience *= 2

    def _blankable(self) -> list[int]:
        return [*filter(self._causes.can_blank, self.best.inputs)]

    def _kinds(self) -> list[_Group]:
        kinds = defaultdict(list)
        for index in self._blankable():
            kinds[self._causes.kind_of(index)].append(index)
        return sorted(kinds.values(), key=len) if len(kinds) <= _MOST_KINDS else []

    def _stretches(self) -> list[_Group]:
        """Ticks in a row that are alike, as those of a wait are."""
        pairs = [*zip(self._contents, self.best.ticks, strict=True)][self._causes.fixed_ticks :]
        return [[kept.tick for _, kept in run] for _, run in groupby(pairs, lambda pair: pair[0])]

    def _without_idle_ticks(self, candidate: Candidate) -> Candidate:
        ticks = candidate.ticks[self._causes.fixed_ticks : -1]
        return self._causes.without_ticks(
            candidate, {kept.tick for kept in ticks if not kept.inputs}
        )

    def _shorten_early(self) -> None:
        """If blank ticks prove needless, each goes as it is blanked, and replays get short soon."""
        blank = self._causes.without_inputs
        if self._without_idle_ticks(self.best) == self.best:
            self._remove_inputs(blank, only_once=True)
        if self._first([self._without_idle_ticks(self.best)]) is not None:
            self._remove_inputs(lambda run, gone: self._without_idle_ticks(blank(run, gone)))

    def _remove_inputs(self, change: _Change, *, only_once: bool = False) -> None:
        """The last tick's inputs are tried apart, since they are the likeliest to be needed."""
        inputs, last = self._blankable(), set(self.best.ticks[-1].inputs)
        self._halve([[each] for each in inputs if each not in last], change, only_once=only_once)
        if not only_once:
            self._halve([[each] for each in inputs if each in last], change)

    def _remove_ticks(self) -> None:
        without = self._causes.without_ticks
        self._first([self._without_idle_ticks(self.best)])
        # Without its last stretch, the run would be a part of one that has not got there yet.
        self._halve(self._stretches()[:-1], without)
        for stretch in sorted(self._stretches(), key=len, reverse=True):
            size = len(stretch) - 1
            while size > 0:
                # Its last tick stays, as that of the run has the readings of the crash.
                if self._first([without(self.best, set(stretch[-size - 1 : -1]))]) is None:
                    size //= 2
                else:
                    del stretch[-size - 1 : -1]
                    size = min(size, len(stretch) - 1)

    def _remove_pairs(self) -> None:
        """Neighbours that undo each other, as a step left and a step right, only go together."""
        causes = self._causes
        for neighbours, change in (
            (self._blankable(), causes.without_inputs),
            ([stretch[0] for stretch in self._stretches()], causes.without_ticks),
        ):
            pairs = [*pairwise(neighbours)]
            while (at := self._first(change(self.best, pair) for pair in pairs)) is not None:
                del pairs[: at + 1]

    def _simplify(self) -> None:
        def options(candidate: Candidate, index: int) -> list[object]:
            return self._causes.simpler(self._causes.value(candidate, index))

        def simplified(candidate: Candidate, chosen: Container[int]) -> Candidate:
            edits = {
                each: simpler
                for each in candidate.inputs
                if each in chosen
                for simpler in options(candidate, each)[:1]
            }
            return Candidate(candidate.ticks, {**candidate.edits, **edits})

        self._halve([[each] for each in self.best.inputs if options(self.best, each)], simplified)
        for index in self.best.inputs:
            best = self.best
            self._first(
                Candidate(best.ticks, {**best.edits, index: each})
                for each in options(best, index)[1:]
            )

    def _halve(self, groups: list[_Group], change: _Change, *, only_once: bool = False) -> None:
        """Changes all groups at once, then each half that has failed, and so on, the later first.

        After many failures in a row it gives up for this round, as another change may do better.
        """
        blocks, failures = [groups] if groups else [], 0
        while blocks:
            failed, position = [], 0
            while position < len(blocks):
                if failures >= self._patience:
                    self._has_given_up = True
                    return
                tried = blocks[position : position + self._patience - failures]
                at = self._first(
                    change(self.best, {each for group in block for each in group})
                    for block in tried
                )
                if at is not None and only_once:
                    return
                failed += tried[:at]
                position += len(tried) if at is None else at + 1
                failures = failures + len(tried) if at is None else 0
                if at is not None and position % 2:
                    # Both halves together have failed, so the other one needs no replay.
                    failed += blocks[position : position + 1]
                    position += 1
            blocks = [
                half
                for block in failed
                if len(block) > 1
                for half in (block[len(block) // 2 :], block[: len(block) // 2])
            ]

    def _first(self, candidates: Iterable[Candidate]) -> int | None:
        """Takes the first that reproduces, and gives its position."""
        started: deque[tuple[int, Candidate, int]] = deque()
        seen: set[int] = set()

        def untried() -> Iterator[Candidate]:
            for position, candidate in enumerate(candidates):
                contents = self._causes.contents(candidate)
                key = hash(contents)
                if key not in self._failed and key not in seen and not self._is_start(contents):
                    seen.add(key)
                    started.append((position, candidate, key))
                    yield candidate

        # What a worker has run ahead is forgotten, or the result would depend on their number.
        for count in self._try_in_order(untried()):
            position, candidate, key = started.popleft()
            self.replays += 1
            if count is not None:
                self.found.append(candidate.up_to(count))
                self._contents = self._causes.contents(self.best)
                return position
            self._failed.add(key)
        return None

    def _is_start(self, contents: tuple[Hashable, ...]) -> bool:
        """Whether it is a prefix of the best run, which needs its last tick to reproduce."""
        return contents == tuple(islice(self._contents, len(contents)))
