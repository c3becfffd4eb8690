"""`tickreel studio`, and its server."""

import json
import os
import signal
import socket
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from shell import GAME, eventually, finish, refusal, run, start

from tickreel.tools import server
from tickreel.tools.site import built_site, site_files


@contextmanager
def studio(*arguments, stop=signal.SIGINT, env=None):
    """Gives the URL. The command must end quietly, and take the packed source with it."""
    Path("scratch").mkdir()
    env = {"TMPDIR": str(Path("scratch").absolute()), **(env or {})}
    process = start("studio", "--port", 0, *arguments, env=env)
    try:
        yield process.stdout.readline().removeprefix("The studio is at ").strip()
    finally:
        process.send_signal(stop)
        done = finish(process)
    assert (done.returncode, done.stderr) == (0, "")
    assert list(Path("scratch").iterdir()) == []


def get(url, path, **headers):
    with closing(HTTPConnection(urlsplit(url).netloc)) as connection:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, response.headers, response.read()


def test_it_serves_the_site_and_the_programs_and_nothing_else(record):
    record("other.reel")
    with studio(record("good.reel"), *GAME, "--no-open") as url:
        assert urlsplit(url).hostname == "127.0.0.1"
        status, headers, page = get(url, "/?reel=x")
        assert (status, page) == (200, (built_site() / "index.html").read_bytes())
        assert headers["Cache-Control"] == "no-store"

        [wasm] = [name for name in site_files([built_site()]) if name.endswith(".wasm")]
        _, headers, _ = get(url, f"/{wasm}")
        assert headers["Content-Type"] == "application/wasm"
        assert headers["Cache-Control"].startswith("max-age")

        later = {"If-Modified-Since": "Fri, 01 Jan 2100 00:00:00 GMT"}
        [program] = json.loads(get(url, "/programs.json", **later)[2])["programs"]
        assert get(url, f"/{program['wheel']}")[2].startswith(b"PK")

        for path in ("/dice.py", "/reels/other.reel", "/assets/", "/assets/gone.js", "/../cli"):
            status, headers, _ = get(url, path)
            assert (status, headers["Cache-Control"]) == (404, "no-store")
        for host, expected in [("LocalHost:1", 200), ("localhost.example", 403), ("", 403)]:
            assert get(url, "/reels/good.reel", Host=host)[0] == expected


@pytest.mark.parametrize(
    ("name", "stop"),
    [("a b+100%25 #1?&é☂.reel", signal.SIGTERM), (os.fsdecode(b"caf\xe9.reel"), signal.SIGHUP)],
    ids=["punctuation", "not UTF-8"],
)
def test_the_browser_gets_a_link_to_the_reel(record, write, name, stop):
    reel = record("good.reel").rename(name)
    write("browser", '#!/bin/sh\necho "$1" > opening && mv opening opened\n')
    Path("browser").chmod(0o755)
    with studio(reel, stop=stop, env={"BROWSER": str(Path("browser").absolute())}) as url:
        [link] = parse_qs(urlsplit(url).query)["reel"]
        assert get(url, f"/{link}")[2] == reel.read_bytes()
        eventually(Path("opened").exists)
        assert Path("opened").read_text() == url + "\n"


def test_a_port_in_use_is_refused_only_if_it_was_asked_for(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        message = refusal(run("studio", "--port", port, "--no-open"))
        assert message == f"Cannot serve on port {port}: it is in use; choose another --port."
        monkeypatch.setattr(server, "USUAL_PORT", port)
        with server.listen(None, [], {}) as listening:
            assert listening.server_port not in (0, port)
