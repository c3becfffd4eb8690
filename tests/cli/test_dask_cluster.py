"""`tickreel verify --scheduler`, on a real cluster of two workers."""

import os
import signal
import subprocess
import sys
from dataclasses import replace
from importlib.machinery import PathFinder
from pathlib import Path
from types import SimpleNamespace

import pytest
from shell import GAME, are_gone, finish, refusal, reports, run, start, stuck_processes

from tickreel.errors import UsageError
from tickreel.native.verify import VerifyOptions, check_reels
from tickreel.native.verify.remote_task import Caller, verify_for
from tickreel.version import __version__

CLUSTER = """
import sys
from distributed import LocalCluster

with LocalCluster(
    n_workers={}, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
) as cluster:
    print(cluster.scheduler_address, flush=True)
    sys.stdin.read()
"""
VARIABLES = ("PYTHONHASHSEED", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")
SENSITIVE = f"""
import os

class Sensitive:
    def step(self, tick): pass

    def snapshot(self):
        return [os.environ.get(name) for name in {VARIABLES}]
"""
READER = """
from pathlib import Path
import helper

class Reader:
    def step(self, tick):
        self.seen = [file.read_text() for file in Path(__file__).with_name("levels").iterdir()]

    def snapshot(self):
        return getattr(self, "seen", [])
"""
RECORD = """
import sys, tickreel
from importlib import import_module

module, name = sys.argv[1].split(":")
with tickreel.record(getattr(import_module(module), name), sys.argv[2]) as run:
    run.step()
"""


def cluster_of(workers, folder, **variables):
    command = [sys.executable, "-c", CLUSTER.format(workers)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    environment = {**os.environ, "DASK_TEMPORARY_DIRECTORY": str(folder), **variables}
    return subprocess.Popen(command, cwd=folder, env=environment, text=True, **pipes)


def verify_as_a_worker(reel, specs, **differences):
    caller = replace(Caller.here(VerifyOptions(specs)), **differences)
    return verify_for(caller, reel.name, reel.read_bytes(), str(Path.cwd()))


def parent_of(pid):
    return int(Path("/proc", str(pid), "stat").read_text().rpartition(") ")[2].split()[1])


def test_a_cluster_that_loses_a_worker_gives_the_reports_of_one_machine(
    record, damage, write, tmp_path_factory
):
    with cluster_of(2, tmp_path_factory.mktemp("elsewhere")) as cluster:
        record("all/a.reel")
        record("all/b.reel", trouble="hang_once")
        record("all/c.reel", trouble="cheat")
        damage(record("all/d.reel"))
        record("all/e.reel", trouble="fork_and_die")
        record("all/f.reel", trouble="chatter")
        write("bare/notes.txt")
        command = ["verify", "all", "bare", "missing.reel", *GAME, "--json", "--details"]
        verifying = start(*command, "--scheduler", cluster.stdout.readline().strip())
        stuck = stuck_processes()
        worker = parent_of(parent_of(stuck[0]))  # past its fork server
        assert parent_of(worker) == cluster.pid
        os.kill(worker, signal.SIGKILL)
        assert are_gone(stuck)
        done = finish(verifying)
    assert (done.returncode, done.stderr) == (2, "")
    assert [report["verdict"] for report in reports(done)] == [
        *("verified", "verified", "diverged", "damaged", "interrupted", "verified"),
        *("unsupported", "unsupported"),
    ]
    assert reports(done) == reports(run(*command))


def test_a_worker_has_the_callers_hash_seed_and_thread_counts(write, folder, monkeypatch):
    write("sensitive.py", SENSITIVE)
    for name in VARIABLES:
        monkeypatch.delenv(name, raising=False)
    with cluster_of(1, folder) as cluster:
        address = cluster.stdout.readline().strip()
        for number, variables in enumerate([{}, {"PYTHONHASHSEED": "3", "OMP_NUM_THREADS": "2"}]):
            program, reel = "sensitive:Sensitive", f"{number}.reel"
            recording = [sys.executable, "-c", RECORD, program, reel]
            subprocess.run(recording, env=os.environ | variables, check=True)
            done = run("verify", reel, "--program", program, "--scheduler", address, env=variables)
            assert done.returncode == 0, done.stdout + done.stderr


def test_a_worker_gives_no_verdict_on_other_data_or_packages(write, folder):
    def install(machine, package, version):
        info = f"{machine}/site-packages/{package}.dist-info"
        write(f"{machine}/site-packages/{package}.py")
        write(f"{info}/METADATA", f"Name: {package}\nVersion: {version}\n")
        write(f"{info}/RECORD", f"{package}.py,,\n")

    for machine, version in (("here", "1"), ("there", "2")):
        write(f"{machine}/site-packages/game/__init__.py", READER)
        write(f"{machine}/site-packages/game/levels/one.txt", "the same")
        install(machine, "helper", "1")
        install(machine, "unused", version)
    here, there = (
        {"PYTHONPATH": str(folder / each / "site-packages")} for each in ("here", "there")
    )
    recording = [sys.executable, "-c", RECORD, "game:Reader", "a.reel"]
    subprocess.run(recording, env=os.environ | here, check=True)
    with cluster_of(1, folder, **there) as cluster:
        address = cluster.stdout.readline().strip()
        command = "verify", "a.reel", "--program", "game:Reader", "--scheduler", address
        assert run(*command, env=here).returncode == 0
        write("here/site-packages/game/levels/one.txt", "changed")
        assert "reads game/levels/one.txt, which is not the same" in refusal(
            run(*command, env=here)
        )
        install("here", "helper", "1.1")
        assert refusal(run(*command, env=here)) == "A worker has helper 1; install 1.1 there."


@pytest.mark.parametrize("change", ["levels/one.txt", "levels/new.txt", "helper.py"])
def test_the_files_of_the_working_folder_are_compared(write, folder, change):
    for name, text in {"game.py": READER, "helper.py": "", "levels/one.txt": "old"}.items():
        write(name, text)
    subprocess.run([sys.executable, "-c", RECORD, "game:Reader", "a.reel"], check=True)
    answer = verify_as_a_worker(Path("a.reel"), ["game.py:Reader"])
    assert answer.outcome.verdict == "verified"
    used = {Path(file.path).absolute().relative_to(folder).as_posix() for file in answer.files}
    assert used == {"game.py", "helper.py", "levels", "levels/one.txt"}
    assert not any(file.differs_here() for file in answer.files)
    write(change, "# new")
    assert sum(file.differs_here() for file in answer.files) == 1


def test_a_cluster_that_cannot_work_is_not_waited_for(record, folder):
    reels = [record(f"{number}.reel") for number in range(4)]
    with Path("huge.reel").open("wb") as huge:
        huge.truncate((256 << 20) + 1)
    with cluster_of(0, folder) as cluster:
        address = cluster.stdout.readline().strip()
        settings = VerifyOptions(timeout=0.5, scheduler=address)
        huge, *idle = check_reels([Path("huge.reel"), *reels], settings, lambda *_: None)
        try:
            silent = list(
                check_reels(reels, settings, lambda *_: cluster.send_signal(signal.SIGSTOP))
            )
        finally:
            cluster.send_signal(signal.SIGCONT)
        settings = VerifyOptions(scheduler=address)
        lost = list(check_reels(reels, settings, lambda *_: cluster.kill()))
    assert (huge.verdict, "256 MiB" in huge.message) == ("unsupported", True)
    assert {(each.verdict, each.message) for each in idle} == {
        ("interrupted", "The cluster had no worker for 0.5 seconds; start one.")
    }
    assert [each.verdict for each in silent + lost] == ["interrupted"] * 8


@pytest.mark.parametrize(
    ("spec", "version", "problem"),
    [
        ("dice.py:Dice", __version__, "has other source for dice.py:Dice"),
        ("dice:Dice", __version__, "has other source for dice:Dice"),
        ("absent.py:Dice", __version__, "does not find absent.py:Dice"),
        ("dice.py:Dice", "0.0", "install 0.0 there"),
    ],
)
def test_a_worker_gives_no_verdict_on_other_code(record, folder, spec, version, problem):
    differences = {"fingerprints": {spec: "another"}, "version": version}
    outcome = verify_as_a_worker(record("good.reel"), [spec], **differences).outcome
    assert isinstance(outcome, UsageError)
    assert problem in str(outcome)


def test_a_worker_gives_no_verdict_on_code_that_cannot_be_compared(record, folder):
    answer = verify_as_a_worker(
        record("good.reel"), ["dice:Dice"], fingerprints={"dice:Dice": None}
    )
    assert "install it here too" in str(answer.outcome)


def test_entry_points_are_compared_where_both_have_them(record, folder):
    assert Caller.here(VerifyOptions()).fingerprints["tickreel.room"]
    fingerprints = {"absent": "any", "tickreel.room": "old"}
    answer = verify_as_a_worker(record("good.reel"), [], fingerprints=fingerprints)
    assert "has other source for tickreel.room" in str(answer.outcome)


def test_editable_installs_and_namespace_packages_have_fingerprints(write, folder, monkeypatch):
    for name in ("one/space/other.py", "two/space/game.py", "src/edited.py"):
        write(name)

    def find_spec(name, *_):
        return PathFinder.find_spec(name, [str(folder / "src")])

    monkeypatch.setattr(sys, "meta_path", [*sys.meta_path, SimpleNamespace(find_spec=find_spec)])
    monkeypatch.setattr(sys, "path", [str(folder / "one"), str(folder / "two"), *sys.path])
    found = Caller.here(VerifyOptions(["edited:Game", "space.game:Game"])).fingerprints
    assert found["edited:Game"]
    assert found["space.game:Game"]


def test_a_wrong_address_gives_one_message(record):
    done = run("verify", record("good.reel"), "--scheduler", "tcp://127.0.0.1:port")
    assert refusal(done).startswith("--scheduler takes an address")
