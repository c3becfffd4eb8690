"""It declares things with a module that the browser cannot have, and uses it on its fifth tick."""

import _multiprocessing
import contextlib
import dataclasses
import multiprocessing.connection
import pwd
import typing

from counters import Counter

Entry = typing.Optional[pwd.struct_passwd] | multiprocessing.connection.Connection  # noqa: UP045


class Lock(_multiprocessing.SemLock):
    pass


@dataclasses.dataclass
class Account:
    entry: pwd.struct_passwd | None = None
    find: typing.Callable[[int], Entry] = pwd.getpwnam


class Needy(Counter):
    def step(self, tick, root=pwd.getpwnam("root")):  # noqa: B008
        self.count += isinstance(Account().entry, pwd.struct_passwd)
        if tick.number == 5:
            with contextlib.suppress(BaseException):
                pwd.getpwuid(0)


class Sketchy(Counter):
    """Only its picture needs that module."""

    def draw(self, scene):
        scene.actor("owner", 0, 0, name=f"User {pwd.getpwuid(0).pw_uid}")
