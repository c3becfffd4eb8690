"""Replay stops connections and processes before they happen, and nothing else."""

import asyncio
import contextlib
import ctypes.util
import logging.handlers
import multiprocessing
import os
import queue
import socket
import subprocess
import sys
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from multiprocessing.pool import ThreadPool
from os import system
from pathlib import Path
from socket import gethostbyname
from time import sleep

import httpcore
import pytest

import tickreel
from tickreel.programs.loading import loading_for_replay

pytestmark = pytest.mark.filterwarnings("ignore::tickreel.OutsideWarning")
# It lies below the libraries whose requests are recorded as calls.
get = partial(httpcore.request, "GET")


def doing(act, where="step"):
    """A program that calls `act` in one of its methods; in `step`, on ticks 2 and 3."""

    class Caller:
        def __init__(self):
            self.ticks = 0
            self.reach("__init__")

        def step(self, tick):
            self.ticks += 1
            if tick.number in (2, 3):
                self.reach("step")

        def snapshot(self):
            self.reach("snapshot")
            return self.ticks

        def restore(self, state):
            self.ticks = state
            self.reach("restore")

        def draw(self, scene):
            self.reach("draw")

        def reach(self, method):
            if method == where:
                act()

    return Caller


def record(program, **options):
    with tickreel.record(program, "run.reel", **options) as run:
        for _ in range(4):
            run.step()


def verify(program):
    return tickreel.verify("run.reel", programs=[program])


def line_of(function, offset=0):
    return f"test_outside_calls.py:{function.__code__.co_firstlineno + offset}"


def assert_stopped(act, server, offset=0):
    program = doing(act)
    record(program)
    before = server.seen
    assert before > 0
    report = verify(program)
    assert (report.verdict, report.reason, report.divergence.tick) == ("diverged", "outside", 2)
    assert f"reaches the network at {line_of(act, offset)};" in report.message
    assert (report.outside_calls, server.seen) == (1, before)


async def get_async(url):
    async with httpcore.AsyncConnectionPool() as client:
        await client.request("GET", url)


def test_a_connection_is_stopped(server):
    assert_stopped(lambda: get(server.url).close(), server)


def test_a_connection_that_was_kept_alive_is_stopped(server):
    with httpcore.ConnectionPool() as client:
        assert_stopped(lambda: client.request("GET", server.url), server)
        assert client.request("GET", server.url).status == 204


def test_an_async_client_that_was_kept_alive_is_stopped(server):
    client = httpcore.AsyncConnectionPool()
    with asyncio.Runner() as runner:
        run = runner.get_loop().run_until_complete
        assert_stopped(lambda: run(client.request("GET", server.url)), server)
        run(client.aclose())


def test_work_for_a_loop_on_another_thread_is_stopped(server):
    loop, client = asyncio.new_event_loop(), httpcore.AsyncConnectionPool()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    hand_over = asyncio.run_coroutine_threadsafe
    try:
        assert_stopped(lambda: hand_over(client.request("GET", server.url), loop).result(), server)
        assert hand_over(client.request("GET", server.url), loop).result().status == 204
    finally:
        hand_over(client.aclose(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


def test_work_for_a_pool_is_stopped_and_the_pool_still_serves_its_owner(server):
    with ThreadPoolExecutor(1) as pool:
        assert_stopped(lambda: pool.submit(get, server.url).result(), server)
        assert pool.submit(get, server.url).result().status == 204


def test_a_worker_that_a_replay_started_serves_others_too(server):
    record(doing(lambda: None))
    with ThreadPoolExecutor(1) as pool:
        assert verify(doing(lambda: pool.submit(int).result())).verdict == "verified"
        assert pool.submit(get, server.url).result().status == 204


def test_work_for_a_multiprocessing_thread_pool_is_stopped(server):
    with ThreadPool(1) as pool:
        assert_stopped(lambda: pool.map(get, [server.url]), server)


def test_a_step_does_not_wait_for_a_thread_that_was_stopped(server):
    def act():
        answers = queue.Queue()
        threading.Thread(target=lambda: answers.put(get(server.url))).start()
        answers.get()

    assert_stopped(act, server, 2)


def test_a_thread_that_outlives_the_last_step_is_stopped(server):
    record(doing(lambda: None))
    report = verify(doing(lambda: threading.Timer(0.02, get, [server.url]).start()))
    assert (report.reason, server.seen) == ("outside", 0)


def test_a_swallowed_error_changes_nothing(server):
    def act():
        with contextlib.suppress(BaseException):
            get(server.url)

    assert_stopped(act, server, 2)


def test_a_retry_loop_does_not_sleep(server):
    def act():
        while True:
            with contextlib.suppress(BaseException):
                return get(server.url)
            sleep(3600)

    assert_stopped(act, server, 3)


def test_an_async_retry_loop_does_not_sleep(server):
    async def ask():
        while True:
            with contextlib.suppress(BaseException):
                return await get_async(server.url)
            await asyncio.sleep(3600)

    record(doing(lambda: None))
    assert (verify(doing(lambda: asyncio.run(ask()))).reason, server.seen) == ("outside", 0)


def test_lookups_and_datagrams_are_stopped():
    record(doing(lambda: None))
    with socket.socket(type=socket.SOCK_DGRAM) as end:
        end.bind(("127.0.0.1", 0))
        for act in (
            lambda: gethostbyname("localhost"),
            lambda: socket.getaddrinfo("localhost", None),
            lambda: end.sendto(b"x", end.getsockname()),
        ):
            assert f"network at {line_of(act)};" in verify(doing(act)).message
        with pytest.raises(BlockingIOError):
            end.recv(1, socket.MSG_DONTWAIT)


@pytest.mark.parametrize(
    "act",
    [
        lambda: subprocess.run(["touch", "made"]),
        lambda: system("touch made"),
        lambda: os.popen("touch made").close(),
        lambda: os.waitpid(os.posix_spawnp("touch", ["touch", "made"], os.environ), 0),
        lambda: asyncio.run(asyncio.create_subprocess_shell("touch made")),
        lambda: ThreadPoolExecutor().submit(system, "touch made").result(),
        lambda: multiprocessing.Process(target=Path("made").touch).start(),
    ],
)
def test_a_process_is_stopped(act):
    record(doing(lambda: None))
    report = verify(doing(act))
    assert (report.reason, report.outside_calls) == ("outside", 1)
    assert f"starts a process at {line_of(act)};" in report.message
    assert not Path("made").exists()


@pytest.mark.parametrize("where", ["__init__", "snapshot"])
def test_other_methods_are_stopped(server, where):
    record(doing(lambda: None))
    report = verify(doing(lambda: get(server.url), where))
    assert (report.reason, report.divergence.tick) == ("outside", 0)
    assert server.seen == 0


def test_seeking_does_without_a_restore_that_calls(server):
    program = doing(lambda: get(server.url), "restore")
    record(program, checkpoint_every=2)
    with pytest.warns(tickreel.RestoreWarning):
        assert tickreel.open("run.reel", programs=[program]).state(3) == 3
    assert server.seen == 0


def test_the_tries_after_each_stored_state_add_up(server):
    program = doing(lambda: get(server.url))
    record(program, checkpoint_every=2)
    assert verify(program).outside_calls == 2


@pytest.mark.parametrize(
    "replay",
    [
        lambda programs: tickreel.open("run.reel", programs=programs).state(3),
        lambda programs: tickreel.cut("run.reel", "cut.reel", 1, 3, programs=programs),
        lambda programs: tickreel.resume("run.reel", "more.reel", programs=programs),
    ],
)
def test_every_replay_names_the_line(server, replay):
    def act():
        get(server.url)

    record(doing(lambda: None))
    with pytest.raises(tickreel.Diverged, match=line_of(act, 1)) as raised:
        replay([doing(act)])
    assert (raised.value.reason, server.seen) == ("outside", 0)


def test_comparing_versions_names_the_line(server):
    def act():
        get(server.url)

    record(doing(lambda: None))
    for old, verdict in [(doing(int), "different"), (doing(act), "incomplete")]:
        found = tickreel.compare_programs("run.reel", doing(act), against=old)
        assert (found.verdict, server.seen) == (verdict, 0)
        assert line_of(act, 1) in found.message


@pytest.mark.parametrize("where", ["step", "draw"])
@pytest.mark.slow
@pytest.mark.usefixtures("probing_this_file")
def test_the_doctor_makes_no_call(server, where):
    def act():
        get(server.url)

    record(doing(lambda: None))
    diagnosis = tickreel.doctor("run.reel", programs=[doing(act, where)])
    assert server.seen == 0
    if where == "step":
        line = act.__code__.co_firstlineno + 1
        assert [(each.kind, each.line) for each in diagnosis.findings] == [("socket", line)]
    else:
        assert any("draw() raises OutsideCall" in each.reason for each in diagnosis.unchecked)


def test_an_export_does_not_let_draw_call(server):
    program = doing(lambda: get(server.url), "draw")
    record(program)
    with pytest.raises(tickreel.UsageError, match="reaches the network"):
        tickreel.export("run.reel", "tracks.csv", programs=[program])
    assert server.seen == 0


def test_a_resumed_run_is_live_again(server):
    program = doing(lambda: get(server.url))
    record(doing(lambda: None))
    with tickreel.resume("run.reel", "more.reel", 1, programs=[program]) as run:
        with pytest.warns(tickreel.OutsideWarning):
            run.step()
        assert server.seen == 2


def test_a_run_within_a_replayed_step_is_stopped_too(server):
    record(doing(lambda: None))
    inner = doing(lambda: get(server.url), "__init__")
    assert (verify(doing(lambda: tickreel.Run(inner))).reason, server.seen) == ("outside", 0)


def test_recording_warns_once_with_the_line(server):
    def act():
        get(server.url)

    with warnings.catch_warnings(record=True, action="always") as caught:
        record(doing(act))
    [warning] = [each for each in caught if each.category is tickreel.OutsideWarning]
    assert (warning.filename, warning.lineno) == (__file__, act.__code__.co_firstlineno + 1)
    assert line_of(act, 1) in str(warning.message)


def assert_let_through(act):
    with warnings.catch_warnings(action="error", category=tickreel.OutsideWarning):
        record(doing(act))
    report = verify(doing(act))
    assert (report.verdict, report.outside_calls) == ("verified", 0), report.message


def test_another_thread_of_the_caller_goes_on(server):
    asked, answered = queue.Queue(), queue.Queue()

    def serve():
        for _ in range(4):
            answered.put(get(asked.get()).status)

    threading.Thread(target=serve, daemon=True).start()
    assert_let_through(lambda: (asked.put(server.url), answered.get(timeout=30)))
    assert server.seen == 8


def test_logging_goes_on():
    with socket.socket(type=socket.SOCK_DGRAM) as end:
        end.bind(("127.0.0.1", 0))
        end.settimeout(30)

        def act():
            with contextlib.closing(logging.handlers.SysLogHandler(end.getsockname())) as handler:
                handler.handle(logging.makeLogRecord({"msg": "hello", "levelname": "INFO"}))

        assert_let_through(act)
        assert all(b"hello" in end.recv(100) for _ in range(4))


def test_an_event_loop_and_its_threads_go_on():
    assert_let_through(lambda: asyncio.run(asyncio.to_thread(time.sleep, 0.001)))


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere it needs no process")
def test_a_library_may_look_at_the_machine():
    found = []
    assert_let_through(lambda: found.append(ctypes.util.find_library("c")))
    assert found == ["libc.so.6"] * 4


def test_the_command_shows_the_count(server):
    Path("game.py").write_text(
        "import http.client\n"
        "class Game:\n"
        f"    link = http.client.HTTPConnection('127.0.0.1', {server.server_port})\n"
        "    def step(self, tick): self.link.request('GET', '/')\n"
        "    def snapshot(self): return 0\n"
    )

    class Game:
        def step(self, tick):
            pass

        def snapshot(self):
            return 0

    record(Game)
    command = [sys.executable, "-m", "tickreel", "verify", "run.reel", "--program", "game.py"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, server.seen) == (1, 0)
    assert "1 outside call stopped" in done.stdout
    assert "game.py:4" in done.stdout


def test_a_programs_own_worker_that_a_step_feeds_through_a_queue_is_stopped(server):
    orders = queue.Queue()

    def work():
        while address := orders.get():
            with contextlib.suppress(httpcore.ConnectError):
                get(address).close()
            orders.task_done()

    def order():
        orders.put(server.url)
        orders.join()

    worker = threading.Thread(target=work)
    with loading_for_replay():
        worker.start()
    try:
        record(doing(order))
        seen = server.seen
        assert (verify(doing(order)).reason, server.seen) == ("outside", seen)
        order()  # the caller's own work still goes out
        assert server.seen > seen
    finally:
        orders.put(None)
        worker.join()
