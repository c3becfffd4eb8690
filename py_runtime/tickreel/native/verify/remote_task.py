"""One reel's verification on a cluster's worker.

It takes a Python of its own, because Dask's workers may not start children with multiprocessing.
"""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tickreel.errors import UsageError
from tickreel.native.process import cause_of_death
from tickreel.native.program_warnings import route_warnings
from tickreel.native.verify.dependencies import (
    UsedFile,
    files_read,
    log_files,
    other_versions,
    used_files,
)
from tickreel.native.verify.pool import VerifyOptions
from tickreel.native.verify.process import Processes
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


class RemoteVerifyTask(NamedTuple):
    """The reel travels with it. Of each program there is only a fingerprint, if one was found.

    `fingerprints` covers the programs of the settings, and the modules of entry points.
    """

    name: str
    reel: bytes
    settings: VerifyOptions
    folder: str
    fingerprints: dict[str, str | None]
    version: str
    variables: Mapping[str, str] = {}
    packages: Mapping[str, str] = {}


class RemoteOutcome(NamedTuple):
    """The outcome holds only if the caller has the same `files`."""

    outcome: Report | UsageError
    warnings: list[str]
    files: Sequence[UsedFile] = ()


def fingerprints_here(programs: Sequence[str]) -> dict[str, str | None]:
    from importlib.metadata import entry_points  # slow, and no worker needs it

    offered = [each.module for each in entry_points(group=ENTRY_POINT_GROUP)]
    return {spec: fingerprint_without_loading(spec) for spec in (*programs, *offered)}


def variables_here() -> dict[str, str]:
    return {name: os.environ[name] for name in _CARRIED_VARIABLES if name in os.environ}


def run_errand(errand: RemoteVerifyTask) -> RemoteOutcome:
    env = {name: value for name, value in os.environ.items() if name not in _CARRIED_VARIABLES}
    env.update(errand.variables)
    command = [sys.executable, "-P", "-c", f"from {__name__} import main; main()"]
    done = subprocess.run(command, input=pickle.dumps(errand), stdout=subprocess.PIPE, env=env)
    if done.returncode == 0:
        answer: RemoteOutcome = pickle.loads(done.stdout)
        return answer
    message = f"The worker's Python died{cause_of_death(done.returncode)}; see the worker's log."
    return RemoteOutcome(Report(file=errand.name, verdict="interrupted", message=message), [])


def main() -> None:
    worker = os.getppid()
    errand: RemoteVerifyTask = pickle.load(sys.stdin.buffer)
    warnings: list[str] = []
    route_warnings(warnings.append)
    files: list[UsedFile] = []
    outcome: Report | UsageError | None
    try:
        _match_the_caller(errand)
        outcome, read = _verify(errand, worker)
        _match_packages(errand, read)
        files = list(used_files(read, Path(errand.folder)))
    except UsageError as error:
        outcome = error
    if outcome is not None:
        pickle.dump(RemoteOutcome(outcome, warnings, files), sys.stdout.buffer)


def _match_the_caller(errand: RemoteVerifyTask) -> None:
    """A verdict on other code than the caller's would mislead."""
    if errand.version != __version__:
        raise UsageError(f"A worker has Tickreel {__version__}; install {errand.version} there.")
    if Path(errand.folder).is_dir():
        os.chdir(errand.folder)
    for spec, expected in errand.fingerprints.items():
        found = fingerprint_without_loading(spec)
        # A worker may lack an entry point, and the reels that need it are then `unsupported`.
        if found == expected or (found is None and spec not in errand.settings.programs):
            continue
        if expected is None:
            raise UsageError(
                f"A worker has {spec} and this Python does not; install it here too, so that the "
                "two can be compared."
            )
        problem = "does not find" if found is None else "has other source for"
        raise UsageError(
            f"A worker {problem} {spec}; share {errand.folder} with the workers, or install "
            "the same package on each."
        )


def _match_packages(errand: RemoteVerifyTask, read: list[Path]) -> None:
    for name, version in other_versions(read, errand.packages):
        raise UsageError(f"A worker has {name} {version}; install {errand.packages[name]} there.")


def _verify(errand: RemoteVerifyTask, worker: int) -> tuple[Report | None, list[Path]]:
    """The report, or None if the worker has gone meanwhile, and the files that were read."""
    with tempfile.TemporaryDirectory(prefix="tickreel-") as folder:
        copy = Path(folder, "copy.reel")
        copy.write_bytes(errand.reel)
        log = Path(folder, "files.log")
        log.touch()
        crew = Processes(errand.settings._replace(on_start=partial(log_files, log)))
        check = crew.start(Slice(copy, errand.name, 0, len(errand.reel), copy.stat().st_mtime_ns))
        try:
            while (report := check.poll()) is None and os.getppid() == worker:
                crew.wait([check])
        finally:
            check.stop()
        return report, files_read(log)
