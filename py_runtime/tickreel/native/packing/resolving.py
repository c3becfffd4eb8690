"""Chooses the packages for the browser, and their versions, by the browser's markers."""

import contextlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from tickreel.errors import UsageError
from tickreel.native.packing.platform import BROWSER_MARKERS, BUILT_IN
from tickreel.native.packing.sources import BrowserPackage, PackageSources

_MOST_ROUNDS = 20


class Wanted(NamedTuple):
    """The packages that one program imports itself, and those that each package imports."""

    first: Collection[str]
    imported_by: Mapping[str, Collection[str]]


class _Step(NamedTuple):
    """A package to add. A `whole` one brings all that it declares, and not only what it imports."""

    name: str
    extras: frozenset[str]
    whole: bool


class Resolver:
    """The choice for one site. `additions` are what `--with` names.

    `chosen` has None for a package that the browser cannot have.
    """

    def __init__(self, sources: PackageSources, additions: Sequence[str]) -> None:
        self.chosen: dict[str, BrowserPackage | None] = {}
        self._sources = sources
        self._given: dict[str, BrowserPackage] = {}
        self._additions = [*filter(None, map(self._addition, additions))]
        self._ruled_out: dict[str, SpecifierSet] = defaultdict(SpecifierSet)

    def resolve(self, programs: Sequence[Wanted]) -> list[list[str]]:
        """The names that each program needs. A version that a later one rules out is replaced."""
        for _ in range(_MOST_ROUNDS):
            earlier, self.chosen = self.chosen, {}
            limits = self._limits(earlier)
            needs = [self._walk(each, limits) for each in programs]
            if self._limits(self.chosen) == limits and not self._step_back(limits):
                break
        for addition in self._additions:
            self._check(addition)
        return needs

    def _addition(self, text: str) -> Requirement | None:
        requirement = None
        if not text.endswith(".whl") or " @ " in text:
            try:
                requirement = Requirement(text)
            except InvalidRequirement:
                message = f"--with takes a requirement such as numpy==2.4, or a wheel, not {text}."
                raise UsageError(message) from None
            if not _applies(requirement, BROWSER_MARKERS, ()):
                return None
        if place := text if requirement is None else requirement.url:
            package = self._sources.given_wheel(place)
            self._given[package.name] = package
            requirement = requirement or Requirement(package.name)
        return requirement

    def _limits(self, chosen: Mapping[str, BrowserPackage | None]) -> dict[str, SpecifierSet]:
        limits: dict[str, SpecifierSet] = defaultdict(SpecifierSet, self._ruled_out)
        declared = [each for package in chosen.values() if package for each in _declared(package)]
        for requirement in [*self._additions, *declared]:
            limits[canonicalize_name(requirement.name)] &= requirement.specifier
        return {name: versions for name, versions in limits.items() if versions}

    def _walk(self, wanted: Wanted, limits: Mapping[str, SpecifierSet]) -> list[str]:
        steps = [_step_for(each, whole=True) for each in self._additions]
        steps += [_Step(name, frozenset(), False) for name in sorted(wanted.first)]
        for step in steps:
            if step.name in BUILT_IN:
                continue
            versions = limits.get(step.name, SpecifierSet())
            package = self._given.get(step.name) or self._sources.choose(step.name, versions)
            self.chosen[step.name] = package
            if package is not None:
                onward = dict.fromkeys(_steps_after(step, package, wanted))
                steps += [each for each in onward if each not in steps]
        return [
            name for name in dict.fromkeys(step.name for step in steps) if self.chosen.get(name)
        ]

    def _step_back(self, limits: Mapping[str, SpecifierSet]) -> bool:
        """Rules out a package that needs a version of another that the browser cannot have."""
        pinned = {canonicalize_name(each.name) for each in self._additions if each.specifier}
        for package in filter(None, self.chosen.values()):
            if package.name in self._given or package.name in self._ruled_out:
                continue
            others = SpecifierSet(f"!={package.version}")
            for requirement in _declared(package):
                name = canonicalize_name(requirement.name)
                is_lacking = name in self.chosen and self.chosen[name] is None
                if not is_lacking or not requirement.specifier or name in pinned - {package.name}:
                    continue
                allowed = others & limits.get(package.name, SpecifierSet())
                has_other = self._sources.choose(name, SpecifierSet()) is not None
                if has_other and package.is_public and self._sources.choose(package.name, allowed):
                    self._ruled_out[package.name] = others
                    return True
        return False

    def _check(self, addition: Requirement) -> None:
        name = canonicalize_name(addition.name)
        if name in BUILT_IN or self.chosen[name] is not None:
            return
        is_installed = self._sources.installed.named(name) is not None
        if is_installed and (self._sources.is_offline or not addition.specifier):
            return  # it gets a stand-in
        if self._sources.is_offline:
            raise UsageError(f"{name} is not installed and cannot be downloaded now; install it.")
        limits = self._limits(self.chosen).get(name, "")
        raise UsageError(
            f"There is no pure-Python or Pyodide wheel of {name}{limits}; check the name and the "
            "versions that --with and the other packages ask for."
        )


def _steps_after(step: _Step, package: BrowserPackage, wanted: Wanted) -> Iterator[_Step]:
    # What this Python imports tells nothing of another build, nor of what only a browser needs.
    is_whole = step.whole or not package.is_copy
    for requirement in _declared(package, step.extras):
        if is_whole or not _applies(requirement, {}, step.extras):
            yield _step_for(requirement, whole=True)
    for name in sorted(wanted.imported_by.get(step.name, ())):
        yield _Step(name, frozenset(), False)


def _step_for(requirement: Requirement, *, whole: bool) -> _Step:
    return _Step(canonicalize_name(requirement.name), frozenset(requirement.extras), whole)


def _declared(package: BrowserPackage, extras: Iterable[str] = ()) -> Iterator[Requirement]:
    for text in package.requires:
        with contextlib.suppress(InvalidRequirement):
            if _applies(requirement := Requirement(text), BROWSER_MARKERS, extras):
                yield requirement


def _applies(requirement: Requirement, markers: Mapping[str, str], extras: Iterable[str]) -> bool:
    """Without `markers`, this machine's count."""
    marker = requirement.marker
    return marker is None or any(
        marker.evaluate({**markers, "extra": extra}) for extra in ("", *extras)
    )
