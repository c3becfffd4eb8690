"""A database that fails, a disk that is full, and a host that is replaced or stopped."""

import contextlib
import errno
import os
import signal
import socket
import subprocess
from pathlib import Path

import psycopg
import pytest
from hosts import eventually, last_state, opened_store, state_of, stored_state, verify
from websockets.exceptions import ConnectionClosed

from tickreel.room.host.messages import RESTARTING


def assert_pauses_and_goes_on(host, outage):
    take, ada = host.record(), host.join()
    ada.touch("bell")
    with outage():
        ada.hear("status", paused=True)
        ada.send("interact", seq=2, target="bell")
        ada.send("say", text="Hello?")
        assert "not sent" in ada.hear("chat", traveler=None)["text"]
        paused = host.room()
        assert "database" in paused["trouble"]
        assert host.api.post(f"takes/{take}/finish").status_code == 503
        assert host.room()["tick"] == paused["tick"]
        assert [ack["seq"] for ack in ada.all("ack")] == [1]
    assert ada.hear("ack", seq=2)["accepted"]
    ada.knows("status", paused=False)
    assert "The room is paused" in host.output and "the room goes on" in host.output
    host.finish(take)
    assert host.settled(take)["verdict"] == "verified"
    assert state_of("bell", last_state(host.download(take)))["rung"] == 2


def test_the_room_pauses_while_postgres_is_down(start, own_cluster):
    @contextlib.contextmanager
    def outage():
        own_cluster.crash()
        yield
        own_cluster.start()

    assert_pauses_and_goes_on(start(database=own_cluster.url), outage)


def small_disk_at(path):
    """A launcher that mounts 4 MiB there, for the host alone."""
    path.mkdir(parents=True)
    script = 'mount -t tmpfs -o size=4m none "$0" && exec "$@"'
    launcher = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, path]
    try:
        subprocess.run([*launcher, "true"], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("a small disk needs Linux with user namespaces")
    return launcher


@contextlib.contextmanager
def filled(host, path):
    ballast = Path(f"/proc/{host.pid}/root{path}/ballast")
    with pytest.raises(OSError) as full, ballast.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(4096))
    assert full.value.errno == errno.ENOSPC
    yield
    ballast.unlink()


def test_the_room_pauses_while_its_disk_is_full(start, folder):
    host = start(launcher=small_disk_at(folder / "room"))
    assert_pauses_and_goes_on(host, lambda: filled(host, folder / "room"))
    assert "disk is full" in host.output


def test_an_export_that_finds_the_disk_full_loses_nothing(start, folder):
    host = start(launcher=small_disk_at(folder / "room/takes"))
    take, ada = host.record(), host.join()
    with filled(host, folder / "room/takes"):
        host.finish(take)
        failed = host.settled(take)
        assert failed["status"] == "interrupted"
        assert "no space left" in failed["message"]
        ada.touch("bell")
    assert host.recover(take)["verdict"] == "verified"


def test_a_database_that_hangs_acknowledges_nothing_and_holds_up_no_shutdown(
    start, folder, postgres
):
    patches = {"committer.SLOW_SECONDS": 0.5, "live_room._LAST_COMMIT_SECONDS": 0.1}
    host = start(database=postgres, patches=patches)
    ada = host.join()
    with psycopg.connect(postgres) as other:
        other.execute("LOCK TABLE tickreel_room")
        ada.send("interact", seq=1, target="bell")
        ada.hear("status", paused=True)
        eventually(lambda: host.room()["trouble"] == "The database does not answer.")
        host.stop()
    assert ada.closing() == RESTARTING
    assert ada.all("ack") == []
    assert "could not be saved" in host.output
    assert state_of("bell", stored_state(folder, postgres))["rung"] == 0


def test_a_takeover_during_a_job(start, folder, database):
    old = start(database=database)
    hold = folder / f"hold-{old.pid}"
    hold.touch()
    take, ada = old.record(), old.join()
    ada.touch("well")
    eventually(old.calls)
    old.finish(take)

    new = start(database=database)
    # If the old host is still there, its job answers, its take is sealed, and Ada rings.
    hold.unlink()
    with contextlib.suppress(ConnectionClosed):
        ada.send("interact", seq=2, target="bell")
    assert (ada.closing(), old.exit_code()) == (RESTARTING, 0)
    assert "Another host has taken over" in old.output
    assert [ack["seq"] for ack in ada.all("ack")] == [1]
    assert list((folder / "room/takes").iterdir()) == []

    new.join(token=ada.token).sees("Answered 1")
    assert new.calls() == [1]
    new.stop()
    state = stored_state(folder, database)
    assert state_of("well", state)["last"] == f"private answer of {new.pid}"
    assert state_of("bell", state)["rung"] == 0
    with opened_store(folder, database) as store:
        assert [(each.status, each.recovered) for each in store.takes()] == [("interrupted", True)]


def test_a_replaced_host_removes_no_take(start, folder):
    old = start(patches={"committer.IDLE_SECONDS": 600})  # so it has yet to learn of the takeover
    take = old.record()
    old.finish(take)
    reel = old.download(take).read_bytes()
    old.record("Once this is saved, so is all before it")
    new = start()
    assert old.api.delete(f"takes/{take}").status_code == 503
    assert old.exit_code() == 0
    assert [file.read_bytes() for file in (folder / "room/takes").iterdir()] == [reel]
    assert new.take(take)["status"] == "ready"


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_planned_shutdown_seals_the_take(stop, start, folder):
    (folder / "hold").touch()
    host = start()
    take, ada = host.record(), host.join()
    ada.touch("well")
    os.kill(host.pid, stop)
    assert (ada.closing(), host.exit_code()) == (RESTARTING, 0)
    with opened_store(folder) as store:
        [sealed] = store.takes()
    assert (sealed.status, sealed.ending, sealed.recovered) == ("sealed", "finished", False)
    if stop == signal.SIGTERM:
        report = verify(start().download(take))
        assert (report.verdict, report.jobs_pending) == ("verified", 1)


def test_requests_that_are_cut_off_do_no_harm(start):
    host = start()
    head = f"POST /api/takes HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {host.key}\r\n"
    half = f"{head}Content-Length: 9\r\n\r\n{{".encode()
    address = "127.0.0.1", host.port
    with socket.create_connection(address) as hung_up, socket.create_connection(address) as stalled:
        hung_up.sendall(half)
        stalled.sendall(half)
        host.pass_ticks(1)
        hung_up.close()
        assert host.room()["takes"] == []
        host.stop()
    assert "Traceback" not in host.output


def test_a_step_that_raises_ends_the_host_and_replays_in_the_take(start, folder):
    with (folder / "tavern.py").open("a") as operator:
        operator.write(
            "\n    def step(self, tick):\n"
            "        if any(each.get('target') == 'stairs' for each in tick.inputs):\n"
            "            raise RuntimeError('the cellar floods')\n"
            "        return super().step(tick)\n"
        )
    host = start()
    take, ada = host.record(), host.join()
    ada.touch("bell")
    ada.send("interact", seq=2, target="stairs")
    assert ada.closing() == RESTARTING
    assert host.exit_code() != 0

    again = start()
    assert "so does its RuntimeError" in again.settled(take)["message"]
    assert again.join(token=ada.token).seq == 1


@pytest.mark.parametrize(("code", "ending"), [(0, "abandoned"), (3, "crashed")])
def test_a_step_that_exits_seals_the_take_and_only_a_failure_is_a_crash(
    code, ending, start, folder
):
    with (folder / "tavern.py").open("a") as operator:
        operator.write(
            "\n    def step(self, tick):\n"
            "        if any(each.get('target') == 'stairs' for each in tick.inputs):\n"
            f"            raise SystemExit({code})\n"
            "        return super().step(tick)\n"
        )
    host = start()
    take, ada = host.record(), host.join()
    ada.touch("bell")
    ada.send("interact", seq=2, target="stairs")
    assert (ada.closing(), host.exit_code()) == (RESTARTING, code)
    with opened_store(folder) as store:
        [sealed] = store.takes()
    assert (sealed.status, sealed.ending, sealed.recovered) == ("sealed", ending, False)

    again = start()
    settled = again.settled(take)
    assert ("SystemExit" in settled["message"]) == (ending == "crashed")
    assert settled["verdict"] == ("verified" if code else "incomplete")
    assert again.join(token=ada.token).seq == 1
