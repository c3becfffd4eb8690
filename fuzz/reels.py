"""Reels and series. A mutated one gets valid checksums, so that it reaches the deeper checks."""

import contextlib
import functools
import hashlib
import io
import json
import struct
import subprocess
import sys
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

import forgery
import msgpack
import series_files
from web_server import WebServer

import tickreel
from fuzz.target import Target
from fuzz.trees import as_json, mutated, slots_of
from tickreel.live.pacing import PacedScheduler
from tickreel.programs.apps.main_file import MainFile
from tickreel.programs.apps.program import AppProgram
from tickreel.reel.series import MANIFEST, Member

_STATES = (forgery.BASELINE, forgery.CHECKPOINT)
_BROKEN = (ValueError, TypeError, LookupError, OverflowError, struct.error, zlib.error)


class Tally:
    """Has every kind of record and value, and takes no time."""

    jobs = [tickreel.Job("double", request=int, result=int)]

    def __init__(self, start: int = 0) -> None:
        self.state: dict[str, Any] = {"sum": start, "odd": {(1, b"x"): {2**70, 0.5}}, "seen": []}

    def step(self, tick: tickreel.Tick) -> None:
        self.state["sum"] += sum(tick.inputs) + int(tick.dt * 100)
        self.state["seen"] = [each.value for each in tick.results]
        if tick.number % 4 == 1:
            asked = tick.request("double", tick.number, actor="tally")
            if tick.number % 3 == 0:
                tick.cancel(asked - 1)

    def snapshot(self) -> dict[str, Any]:
        return self.state

    def restore(self, state: dict[str, Any]) -> None:
        self.state = state


class Ledger(Tally):
    def changes(self) -> dict[tuple[str], Any]:
        return {("sum",): self.state["sum"], ("seen",): self.state["seen"]}


@tickreel.recorded
def _echo(text: str) -> Iterator[str]:
    yield text
    raise KeyError(text)


class Asker(Tally):
    def step(self, tick: tickreel.Tick) -> None:
        super().step(tick)
        with contextlib.suppress(KeyError):
            self.state["seen"] += _echo("Say it again. " * tick.number) if tick.number < 5 else ()


PROGRAMS = [Tally, Ledger, Asker]
APP = Path(__file__).with_name("asking_app.py")


def class_seeds(scratch: Path) -> list[bytes]:
    seeds, path = [], scratch / "seed.reel"
    details: list[Any] = ["digests", "full"]
    for program in PROGRAMS:
        for detail in details:
            for start, last_input in ((0, 1), (6, 1), (0, "a crash")):
                _record(path, program, detail, start, last_input)
                seeds.append(path.read_bytes())
    return seeds


def _reel_seeds(scratch: Path) -> list[bytes]:
    return [*class_seeds(scratch), _app_seed(scratch / "app.reel")]


def _app_seed(path: Path) -> bytes:
    with WebServer() as server:
        command = "-m", "tickreel", "run", "-o", str(path), "--replace", str(APP), server.url
        subprocess.run([sys.executable, *command], check=True, capture_output=True)
    return path.read_bytes()


@functools.cache
def _programs() -> list[Any]:
    return [*PROGRAMS, AppProgram(MainFile.find(str(APP), is_module=False))]


def _record(path: Path, program: Any, detail: Any, start: int, last_input: object) -> None:
    paced, executors = PacedScheduler(), {"double": lambda number: number * 2}
    run = tickreel.Run(
        program, executors=executors, checkpoint_every=8, detail=detail, scheduler=paced
    )
    with contextlib.suppress(TypeError), run:
        for tick in range(20):
            if tick == start:
                run.start_recording(path, replace=True)
            run.step([tick], dt=0.25 if tick % 7 == 0 else None)
            paced.tick()
        run.note("chat", "Hello", actor="tally")
        run.step([last_input])


def mutate_reel(data: bytes, chance: Random) -> bytes | None:
    try:
        frames = _frames_of(data)
        values = [each for each in slots_of(frames) if isinstance(each[0][each[1]], bytes)]
        if chance.random() < 0.25:
            holder, key = chance.choice(values)
            holder[key] = _mutate_values(holder[key], chance)
        else:
            frames = mutated(frames, chance)
        return _sealed(frames, rehash=chance.random() < 0.8)
    except _BROKEN:
        return None


def _mutate_values(data: bytes, chance: Random) -> bytes:
    values = list(msgpack.Unpacker(io.BytesIO(data), strict_map_key=False, use_list=True))
    return b"".join(msgpack.packb(each) for each in mutated(values, chance))


def _frames_of(data: bytes) -> list[Any]:
    frames, offset = [], len(forgery.PREAMBLE)
    for end in forgery.frame_ends(data):
        kind, stored_size, size = struct.unpack_from(">BII", data, offset)
        payload, offset = data[offset + 17 : end], end
        if stored_size < size:
            payload = zlib.decompress(payload, -15)
        body = payload[:-40] if kind == forgery.SEAL else payload
        frames.append([kind, msgpack.unpackb(body, strict_map_key=False)])
    return frames


def _sealed(frames: list[Any], *, rehash: bool) -> bytes:
    """With `rehash`, the hashes of states and the index are made anew too."""
    data, index = forgery.PREAMBLE, b""
    for kind, record in frames:
        with contextlib.suppress(*_BROKEN):
            if rehash and kind in _STATES and record[4] is not None:
                record[1] = forgery.state_hash(record[4], record[3], record[2])
                index += struct.pack(">QI", record[0], len(data))
            if rehash and kind == forgery.SEAL:
                record["index"] = index
        payload = msgpack.packb(record, unicode_errors="surrogatepass")
        if kind == forgery.SEAL:
            payload += hashlib.blake2b(data + payload, digest_size=32).digest()
            payload += struct.pack(">Q", len(data))
        data += forgery.frame(kind, payload)
    return data


def _check_reel(data: bytes, scratch: Path) -> None:
    path = scratch / "input.reel"
    report = _verify(path, data)
    states = None
    with (
        contextlib.suppress(tickreel.TickreelError),
        warnings.catch_warnings(action="ignore"),
        tickreel.open(path, programs=_programs()) as replay,
    ):
        last = replay.state(report.first_tick + report.ticks)
        states = list(replay.states())
    with contextlib.suppress(tickreel.TickreelError):
        tickreel.compare(path, scratch / "seed.reel", programs=_programs())
    if report.verdict != "verified":
        return
    assert states is not None, "a verified reel has a state that cannot be had"
    assert repr(states[-1]) == repr(last), "seeking gives another state than playing"
    flipped = bytearray(data)
    flipped[zlib.crc32(data) % len(data)] ^= 1
    assert _verify(path, bytes(flipped)).verdict != "verified", "a flipped bit verifies"


def _verify(path: Path, data: bytes) -> tickreel.Report:
    path.write_bytes(data)
    report = tickreel.verify(path, programs=_programs(), details=True)
    report.to_json()
    return report


def _series_seeds(scratch: Path) -> list[bytes]:
    seeds = []
    gap = Member(name="Gone", status="removed", first_tick=10, last_tick=20), None
    for old in scratch.glob("takes/*"):
        old.unlink()
    executors = {"double": lambda number: number * 2}
    takes = series_files.record_takes(
        scratch / "takes", Tally, executors=executors, scheduler=PacedScheduler()
    )
    for members in ([takes[0], gap, takes[2]], takes[2:], takes):
        path = series_files.pack(scratch / "seed.series", *members)
        seeds.append(path.read_bytes())
    return [*seeds, series_files.rezip(path, folder="evening/").read_bytes()]


def _mutate_series(data: bytes, chance: Random) -> bytes | None:
    roll = chance.random()
    if roll < 0.3:
        return mutate_zip_fields(data, chance)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
        name = chance.choice(list(files))
        if roll < 0.4:
            files = mutated(files, chance)
        elif name.endswith(MANIFEST):
            files[name] = as_json(mutated(json.loads(files[name]), chance))
        else:
            files[name] = mutate_reel(files[name], chance) or b""
        written = io.BytesIO()
        with zipfile.ZipFile(written, "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content)
    except Exception:  # zipfile raises nearly anything for a broken file
        return None
    return written.getvalue()


def mutate_zip_fields(data: bytes, chance: Random) -> bytes | None:
    heads = [at for at in range(len(data)) if data.startswith(b"PK", at)]
    if not heads:
        return None
    at = chance.choice(heads) + chance.randrange(2, 50)
    field = chance.choice([b"\0\0", b"\xff\xff", b"\xff" * 4, chance.randbytes(1), b"\x08"])
    return data[:at] + field + data[at + len(field) :]


def _check_series(data: bytes, scratch: Path) -> None:
    report = _verify(scratch / "input.series", data)
    if report.verdict == "verified" and report.takes is not None:
        verdicts = {take.report and take.report.verdict for take in report.takes}
        assert verdicts == {"verified"}, "a series verifies though a take does not"


REEL = Target(_reel_seeds, mutate_reel, _check_reel)
SERIES = Target(_series_seeds, _mutate_series, _check_series)
