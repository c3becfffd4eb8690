"""A throwaway PostgreSQL. As a script, it runs a command with one in TICKREEL_TEST_POSTGRES."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SETTING = "TICKREEL_TEST_POSTGRES"


def find_binaries():
    on_path = shutil.which("initdb")
    if on_path:
        return Path(on_path).resolve().parent
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    return debian[-1].parent if debian else None


class Cluster:
    """It listens only on a socket in its own folder, so several can run side by side."""

    def __init__(self):
        self._binaries = find_binaries()
        self._folder = Path(tempfile.mkdtemp(prefix="tickreel-pg-"))
        self._server = None
        self._options = {"cwd": self._folder, "stdout": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(self._folder, "nobody")
            self._options["user"] = "nobody"
        self.url = f"postgresql://tickreel@/postgres?host={self._folder}&port=5432"

    def __enter__(self):
        options = ["--no-sync", "--auth=trust", "--username=tickreel", "--no-locale", "-E", "UTF8"]
        subprocess.run([self._binaries / "initdb", *options, "data"], check=True, **self._options)
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self._folder)

    def start(self):
        address = ["-h", str(self._folder), "-p", "5432"]
        # No test cuts the power.
        options = ["-D", "data", "-k", self._folder, "-p", "5432", "-h", "", "-c", "fsync=off"]
        with (self._folder / "log").open("a") as log:
            command = [self._binaries / "postgres", *options]
            self._server = subprocess.Popen(command, stderr=log, **self._options)
        ready = [self._binaries / "pg_isready", "-q", "-U", "tickreel", "-d", "postgres", *address]
        while subprocess.run(ready).returncode != 0:
            if self._server.poll() is not None:
                raise RuntimeError((self._folder / "log").read_text())
            time.sleep(0.05)

    def crash(self):
        self._server.send_signal(signal.SIGQUIT)
        self._server.wait()


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with Cluster() as cluster:
        sys.exit(subprocess.run(sys.argv[1:], env={**os.environ, SETTING: cluster.url}).returncode)
