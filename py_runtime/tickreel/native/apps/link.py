"""Replays an app in a child process, which has its hash seed and none of this one's modules."""

import math
from functools import partial

from tickreel.native.apps.removal import remove_afterwards
from tickreel.native.process import ChildProcess, Environment, child
from tickreel.programs.apps.replaying import Launch, ReplayedApp


def connect(launch: Launch) -> ChildProcess:
    variables, folder, search_path = Environment.current()
    variables = {**variables, "PYTHONHASHSEED": str(launch.invocation.hash_seed or 0)}
    # A child's own parent notices that no tick comes, and has the time limit that was asked for.
    timeout = math.inf if child.is_child() else None
    environment = Environment(variables, folder, search_path)
    return ChildProcess(partial(_replay, launch), environment, timeout=timeout)


class _AppInChild(ReplayedApp):
    """A replay whose process ends by being killed."""

    def remove_afterwards(self, folder: str) -> None:
        remove_afterwards(folder)


def _replay(launch: Launch) -> None:
    _AppInChild(launch, child.receive, child.send).run()
