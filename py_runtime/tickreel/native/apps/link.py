"""Replays an app in a child process, which has its hash seed and none of this one's modules."""

import math
import os
from functools import partial
from pathlib import Path
from typing import Any

from tickreel.native import opened_files
from tickreel.native.apps.landlock import write_only_below
from tickreel.native.apps.removal import remove_afterwards
from tickreel.native.opened_files import Opened
from tickreel.native.process import ChildProcess, Environment, child
from tickreel.programs.apps.program import Link
from tickreel.programs.apps.replaying import Launch, ReplayedApp


def connect(launch: Launch) -> Link:
    variables, folder, search_path = Environment.current()
    variables = {**variables, "PYTHONHASHSEED": str(launch.invocation.hash_seed or 0)}
    # A child's own parent notices that no tick comes, and has the time limit that was asked for.
    timeout = math.inf if child.is_child() else None
    environment = Environment(variables, folder, search_path)
    work = partial(_replay, launch, reports_files=opened_files.is_reporting())
    return _AppProcess(work, environment, timeout=timeout)


class _AppProcess(ChildProcess):
    """The parent's end. The files that the app opens count as opened by this process."""

    def exchange(self, message: object) -> Any:
        answer = super().exchange(message)
        while isinstance(answer, Opened):
            child.send(answer)
            answer = self.next_message()
        return answer


class _AppInChild(ReplayedApp):
    """A replay whose process ends by being killed."""

    def make_private_folder(self, folder: str) -> None:
        remove_afterwards(folder)
        Path(folder).mkdir(mode=0o700)
        write_only_below(folder, "/dev")

    def note_read(self, path: str, place: str | None = None) -> None:
        if opened_files.is_reporting() and path not in self.files_read and place in (None, path):
            child.send(Opened(Path(path), os.O_RDONLY))  # pygame opens its files in C
        super().note_read(path, place)


def _replay(launch: Launch, *, reports_files: bool) -> None:
    if reports_files:
        opened_files.report_opened_files()
    _AppInChild(launch, child.receive, child.send).run()
