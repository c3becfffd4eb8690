"""One reel's verification on a cluster's worker."""

import functools
import os
import secrets
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import entry_points
from pathlib import Path
from typing import NamedTuple

from tickreel.errors import ProgramWarning, UsageError
from tickreel.native.opened_files import report_opened_files
from tickreel.native.process import ChildProcess, Environment, run_in_child, wait_for_any
from tickreel.native.verify.dependencies import (
    UsedFile,
    files_read,
    other_versions,
    used_files,
    versions_here,
)
from tickreel.native.verify.local import LocalCheck, verify_in_child
from tickreel.native.verify.pool import VerifyOptions
from tickreel.programs.finding import ENTRY_POINT_GROUP
from tickreel.programs.loading import fingerprint_without_loading
from tickreel.reel.slices import Slice
from tickreel.reports.report import Report
from tickreel.version import __version__

# They change results, and Dask sets some of them on its workers. Other variables may hold keys.
_CARRIED_VARIABLES = (
    "PYTHONHASHSEED",
    "BLIS_NUM_THREADS",
    "GOTO_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


@dataclass(frozen=True)
class Caller:
    """What a worker must have in common with the command that sends it reels.

    `fingerprints` covers the given programs and the modules of entry points. Each command has an
    `id` of its own, so a worker compares itself once with each.
    """

    folder: Path
    options: VerifyOptions = field(compare=False)
    fingerprints: Mapping[str, str | None] = field(compare=False)
    variables: Mapping[str, str] = field(compare=False)
    packages: Mapping[str, str] = field(compare=False)
    version: str = __version__
    id: str = field(default_factory=secrets.token_hex)

    @classmethod
    def here(cls, options: VerifyOptions) -> "Caller":
        specs = *options.programs, *(each.module for each in entry_points(group=ENTRY_POINT_GROUP))
        fingerprints = {spec: fingerprint_without_loading(spec) for spec in specs}
        variables = {name: os.environ[name] for name in _CARRIED_VARIABLES if name in os.environ}
        return cls(Path.cwd(), options, fingerprints, variables, versions_here())

    def environment_on_worker(self) -> Environment:
        own = {name: value for name, value in os.environ.items() if name not in _CARRIED_VARIABLES}
        folder = self.folder if self.folder.is_dir() else Path.cwd()
        return Environment({**own, **self.variables}, folder, list(filter(None, sys.path)))


class RemoteOutcome(NamedTuple):
    """A worker's answer. It holds only if the caller has the same `files`."""

    outcome: Report | UsageError
    warnings: Sequence[ProgramWarning] = ()
    files: Sequence[UsedFile] = ()


def verify_for(caller: Caller, name: str, reel: bytes, scratch: str) -> RemoteOutcome:
    """Verifies a reel as the caller would, or refuses: a verdict on other code would mislead."""
    warnings: list[ProgramWarning] = []
    try:
        other_packages = _compare_with(caller)
        with tempfile.TemporaryDirectory(prefix="tickreel-", dir=scratch) as folder:
            copy = Path(folder, "copy.reel")
            copy.write_bytes(reel)
            whole = Slice(copy, name, 0, len(reel), copy.stat().st_mtime_ns)
            with ChildProcess(
                functools.partial(_verify, whole, caller.options),
                caller.environment_on_worker(),
                timeout=caller.options.timeout,
                warn=warnings.append,
            ) as child:
                check = LocalCheck(whole, child)
                while (report := check.poll()) is None:
                    wait_for_any([child])
        read = [path for path in files_read(check.opened) if path != copy]
        for package, version in filter(None, map(other_packages.get, read)):
            wanted = caller.packages[package]
            raise UsageError(f"A worker has {package} {version}; install {wanted} there.")
    except UsageError as error:
        return RemoteOutcome(error, warnings)
    files = used_files(read, caller.folder, caller.environment_on_worker().folder)
    return RemoteOutcome(report, warnings, list(files))


def _verify(reel: Slice, options: VerifyOptions) -> Report:
    report_opened_files()
    return verify_in_child(reel, options)


@functools.lru_cache(maxsize=8)
def _compare_with(caller: Caller) -> dict[Path, tuple[str, str]]:
    """Refuses other programs. Gives the files of the packages that have another version here."""
    if caller.version != __version__:
        raise UsageError(f"A worker has Tickreel {__version__}; install {caller.version} there.")
    run_in_child(functools.partial(_compare_programs, caller), caller.environment_on_worker())
    return other_versions(caller.packages)


def _compare_programs(caller: Caller) -> None:
    for spec, expected in caller.fingerprints.items():
        found = fingerprint_without_loading(spec)
        # A worker may lack an entry point, and the reels that need it are then `unsupported`.
        if found == expected or (found is None and spec not in caller.options.programs):
            continue
        if expected is None:
            raise UsageError(
                f"A worker has {spec} and this Python does not; install it here too, so that the "
                "two can be compared."
            )
        problem = "does not find" if found is None else "has other source for"
        raise UsageError(
            f"A worker {problem} {spec}; share {caller.folder} with the workers, or install "
            "the same package on each."
        )
