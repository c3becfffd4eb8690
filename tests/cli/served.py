"""Starts `tickreel studio`, and asks it as its page does."""

import signal
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from shell import finish, start


@contextmanager
def studio(*arguments, stop=signal.SIGINT, env=None, says=""):
    """Gives the URL. The command must say only `says`, and take the packed source with it."""
    Path("scratch").mkdir()
    env = {"TMPDIR": str(Path("scratch").absolute()), **(env or {})}
    process = start("studio", "--port", 0, *arguments, env=env)
    try:
        yield process.stdout.readline().removeprefix("The studio is at ").strip()
    finally:
        process.send_signal(stop)
        done = finish(process)
    is_packed = "--program" in arguments and "--native" not in arguments
    listed = "Packed your files: dice.py\n" if is_packed else ""
    assert (done.returncode, done.stderr) == (0, listed + says), done.stderr
    assert list(Path("scratch").iterdir()) == []


def get(url, path, **headers):
    return request(url, "GET", path, None, **headers)


def request(url, method, path, body, **headers):
    with closing(HTTPConnection(urlsplit(url).netloc)) as connection:
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        return response.status, response.headers, response.read()
