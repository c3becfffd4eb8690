"""Runs `tickreel host` in a process of its own, and acts as the room's owner."""

import contextlib
import itertools
import os
import re
import signal
import subprocess
import time

import httpx
from forks import TICKREEL, ForkServer, plain_environment
from guests import PATIENCE, Guest
from tavern import Tavern

import tickreel
from tickreel.reel.reader import ReelFile
from tickreel.reel.survey import survey
from tickreel.room.host.recovery import resume_point_after
from tickreel.room.host.settings import HostSettings
from tickreel.room.host.store import RoomDatabase
from tickreel.sim.values import decode

TAVERN = ("world.json", "--operator", "tavern.py:Tavern")

_DRIVERS = ("sqlalchemy.dialects.sqlite", "sqlalchemy.dialects.postgresql", "psycopg")
_FORKS = ForkServer("tickreel.room.host.server", "alembic.command", *_DRIVERS)
_NUMBERS = itertools.count(1)


def eventually(condition, pause=0.02):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(pause)
    return result


class Host:
    """`patches` sets constants by their names within tickreel.room.host, so no test waits long.

    With a `launcher`, the real command runs, after those words.
    """

    def __init__(self, folder, arguments, *, env=None, patches=None, launcher=None):
        self.folder = folder
        self._output = folder / f"output-{next(_NUMBERS)}"
        self._output.touch()
        self._guests = []
        self.api = httpx.Client(trust_env=False, verify=False, timeout=PATIENCE)
        inherited = plain_environment().items()
        env = {name: value for name, value in inherited if "TICKREEL_" not in name} | (env or {})
        self.key = env.get("TICKREEL_OWNER_KEY")
        arguments = ["host", "--port", "0", "--data", "room", *map(str, arguments)]
        patches = {f"tickreel.room.host.{name}": value for name, value in (patches or {}).items()}
        with self._output.open("a") as log:
            if launcher is None:
                self._process = _FORKS.start(arguments, env, cwd=folder, log=log, patches=patches)
            else:
                command = [*launcher, TICKREEL, *arguments]
                self._process = subprocess.Popen(
                    command, cwd=folder, env=env, stdout=log, stderr=log
                )
        self.pid = self._process.pid

    @property
    def output(self):
        return self._output.read_text("utf-8")

    def wait_until_open(self, port=None):
        eventually(lambda: "Ctrl+C stops" in self.output or self._process.poll() is not None)
        assert "Ctrl+C stops" in self.output, self.output
        self.port = port or int(re.search(r"Play: +http://127.0.0.1:(\d+)/", self.output)[1])
        self.url = f"http://127.0.0.1:{self.port}"
        self.key = self.key or re.search(r"#key=(\S+)", self.output)[1]
        self.api.base_url = f"{self.url}/api"
        self.api.headers["Authorization"] = f"Bearer {self.key}"
        return self

    def exit_code(self):
        eventually(lambda: self._process.poll() is not None)
        return self._process.poll()

    def stop(self):
        os.kill(self.pid, signal.SIGTERM)
        assert self.exit_code() == 0, self.output

    def kill(self):
        self._process.kill()
        assert self.exit_code() == -signal.SIGKILL, self.output

    def close(self):
        self._process.kill()
        self.exit_code()
        self.api.close()
        for guest in self._guests:
            guest.close()

    def connect(self, **options):
        self._guests.append(Guest(self.port, **options))
        return self._guests[-1]

    def join(self, name="Ada", token=None, **options):
        return self.connect(**options).join(name, token)

    def get(self, path, **options):
        """As anybody, without the key."""
        request = httpx.Request("GET", f"{self.url}/{path}", **options)
        return self.api.send(request)

    def ask(self, method, path, **body):
        """On a busy machine, the database may be slow enough to pause the room for a moment."""

        def answer():
            response = self.api.request(method, path, json=body or None)
            return None if response.status_code == 503 and "again" in response.text else response

        return eventually(answer)

    def do(self, method, path, **body):
        response = self.ask(method, path, **body)
        assert response.is_success, response.text
        return response.json()

    def room(self):
        return self.do("GET", "room")

    def pass_ticks(self, count):
        goal = self.room()["tick"] + count
        eventually(lambda: self.room()["tick"] >= goal)

    def take(self, id):
        [take] = [each for each in self.room()["takes"] if each["id"] == id]
        return take

    def record(self, name="A take", **choices):
        return self.do("POST", "takes", name=name, **choices)["id"]

    def finish(self, id, **how):
        return self.do("POST", f"takes/{id}/finish", **how)

    def settled(self, id):
        """The take, once nothing more happens to it by itself."""
        eventually(lambda: self.take(id)["status"] in ("ready", "interrupted"), pause=0.1)
        return self.take(id)

    def recover(self, id):
        self.do("POST", f"takes/{id}/recover")
        return self.settled(id)

    def download(self, id):
        assert self.settled(id)["status"] == "ready", self.take(id)
        response = self.api.get(f"takes/{id}/file")
        assert response.status_code == 200, response.text
        path = self.folder / f"{id}.reel"
        path.write_bytes(response.content)
        return path

    def calls(self):
        """The wishes for which this process has asked the oracle."""
        lines = [line.split() for line in (self.folder / "calls").read_text().splitlines()]
        return [int(wish) for pid, wish in lines if int(pid) == self.pid]


def opened_store(folder, database=None):
    return contextlib.closing(RoomDatabase(HostSettings(folder / "room", database)))


def stored_resume_point(folder, database=None):
    """Of a room without a host."""
    with opened_store(folder, database) as store:
        store.take_over()  # this waits for a commit that a killed host has left on its way
        return resume_point_after(store.tail())


def stored_state(folder, database=None):
    return decode(stored_resume_point(folder, database).checkpoint.state)


def verify(reel):
    return tickreel.verify(reel, programs=[Tavern])


def last_state(reel):
    report = verify(reel)
    return tickreel.open(reel, programs=[Tavern]).state(report.first_tick + report.ticks)


def notes_of(reel):
    notes = []
    with ReelFile(reel) as opened:
        survey(opened, lambda record: notes.extend(record) if type(record) is list else None)
    return [(note.kind, note.text) for note in notes]


def state_of(name, state):
    return state["behaviors"][name]["state"]
