"""No credential of a call is stored or shown, and none decides whether a run verifies."""

import base64
import gzip
import json
import os
import signal
import threading
import urllib.error
import urllib.request
import zipfile

import app_reels
import forgery
import pytest
import requests
import shell
from web_server import WebServer, all_bytes, doing, record, verdict

import tickreel
from tickreel.browser.programs import SitePrograms
from tickreel.calls.settings import variables_for
from tickreel.programs.catalog import Catalog
from tickreel.sim.credentials.stand_ins import SEEN

KEY, OTHER = "q7Zx/41LmPa9+Rt5Vb2NcW8d", "Hs62kQ9wTz4XbN7uLp3Ye5Rv1Gm8"
CALLS = 11


@pytest.fixture(autouse=True)
def _as_in_a_new_process():
    yield
    SEEN.clear()


@pytest.fixture(scope="module")
def server():
    with WebServer() as server:
        yield server


def assert_free_of(secret, data):
    pieces = {secret[at : at + 6].encode() for at in range(len(secret) - 5)}
    assert [each for each in pieces if each in data] == []


SENDING = {
    "bearer": lambda key: {"headers": {"Authorization": f"Bearer {key}"}},
    "header": lambda key: {"headers": {"X-Api-Key": key}},
    "unknown header": lambda key: {"headers": {"X-Shibboleth": key}},
    "cookie": lambda key: {"cookies": {"sid": key}},
    "basic": lambda key: {"auth": ("me", key)},
    "address": lambda key: {"params": {"q": "a", "api_key": key}},
    "signed": lambda key: {"params": {"X-Amz-Signature": key, "X-Amz-Date": len(key)}},
    "json": lambda key: {"json": {"q": "a", "login": {"password": key}}},
    "form": lambda key: {"data": {"client_secret": key, "q": "a"}},
    "multipart": lambda key: {"data": {"api_key": key}, "files": {"f": b"a"}},
}


@pytest.mark.parametrize("place", SENDING)
def test_a_key_in_the_code_is_not_stored_or_matched(place, server, reel):
    def asking(key):
        return lambda: requests.post(f"{server.url}/given", **SENDING[place](key)).text

    server.given = 401, {"X-Why": KEY}, f"{KEY} is wrong, as is {KEY[:6]}***{KEY[-4:]}.".encode()
    if place == "unknown header":
        server.given = 401, {}, f"{KEY} is wrong.".encode()
    assert " is wrong" in record(asking(KEY), reel)
    assert_free_of(KEY, all_bytes(reel))
    assert verdict(asking(KEY), reel) == "verified"
    if place != "cookie":  # the error gets back the program's own value
        assert verdict(asking(OTHER), reel) == "verified"


@pytest.mark.parametrize("in_replay", [None, OTHER, "none"])
def test_a_key_of_the_environment_anywhere(in_replay, server, reel, monkeypatch):
    def action():
        key = os.environ["MILL_API_KEY"]
        got = requests.post(f"{os.environ['MILL_URL']}/given/{key}", json=[f"Say {key}"])
        return key, got.text

    monkeypatch.setenv("MILL_API_KEY", KEY)
    monkeypatch.setenv("MILL_URL", server.url)
    server.given = 200, {}, f"You said {KEY}.".encode()
    assert record(action, reel) == (KEY, f"You said {KEY}.")
    assert_free_of(KEY, all_bytes(reel))
    monkeypatch.delenv("MILL_URL")
    monkeypatch.setenv("MILL_API_KEY", in_replay) if in_replay else monkeypatch.delenv(
        "MILL_API_KEY"
    )
    assert verdict(action, reel) == "verified"


@pytest.mark.parametrize(
    ("text", "sent"),
    [(f"a {KEY} b", KEY), (f'{{"access_token": "{KEY}"}}', ""), (f"Use sk-{OTHER} now", "")],
)
def test_a_key_that_is_split_over_two_chunks(text, sent, server, reel):
    def action():
        got = []
        for cut in range(1, len(text), 2):
            server.given = 200, {}, [text[:cut].encode(), text[cut:].encode()]
            with tickreel.record(doing(fetch), reel, replace=True) as run:
                run.step()
            assert_free_of(KEY, all_bytes(reel))
            assert_free_of(OTHER, all_bytes(reel))
            assert verdict(fetch, reel) == "verified"
            got.append(run.sim.seen)
        return got

    def fetch():
        return requests.get(f"{server.url}/given", headers={"X-Api-Key": sent}).text

    assert set(action()) == {text}


def test_a_gzipped_error_through_urllib(server, reel):
    def action():
        with pytest.raises(urllib.error.HTTPError) as raised:
            urllib.request.urlopen(f"{server.url}/given?apikey={OTHER}")
        with raised.value as error:
            return gzip.decompress(error.read())

    server.given = 403, {"Content-Encoding": "gzip"}, gzip.compress(f"Bad key {OTHER}".encode())
    assert record(action, reel).startswith(b"Bad key blanked")
    assert b"Bad key blanked" in all_bytes(reel)
    assert verdict(action, reel) == "verified"


@pytest.mark.parametrize(
    ("given", "take"),
    [
        (({}, json.dumps({"access_token": KEY})), lambda got: got.json()["access_token"]),
        (({}, json.dumps({"token": OTHER})), lambda got: got.json()["token"]),
        (({}, f"Get it at /f?sig={OTHER}"), lambda got: got.text.partition("=")[2]),
        (({"Set-Cookie": f"sid={OTHER}; Path=/"}, ""), lambda got: got.cookies["sid"]),
    ],
)
def test_a_token_that_the_server_hands_out(given, take, server, reel, tmp_path):
    def action():
        token = take(requests.post(f"{server.url}/given", json={"password": "open sesame"}))
        requests.post(f"{server.url}/text/{token}", data={"csrf": token})
        return token

    server.given = 200, given[0], given[1].encode()
    token = record(action, reel)
    assert token in (KEY, OTHER)
    assert_free_of(token, all_bytes(reel))
    assert b"sesame" not in all_bytes(reel)
    assert verdict(action, reel) == "verified"
    # A rerun has to sign in again, since the server would refuse a stand-in.
    assert record(action, tmp_path / "again.reel", answers_from=reel) == token


@pytest.mark.parametrize("name", ["key", "page_token", "max_tokens", "token", "monkey"])
@pytest.mark.parametrize("value", ["north-door-", "12345678", "3f2a9c81d07be645aa1"])
@pytest.mark.parametrize("place", ["params", "json"])
def test_a_parameter_that_is_no_secret_tells_requests_apart(name, value, place, server, reel):
    def asking(value):
        return lambda: requests.post(f"{server.url}/given", **{place: {name: value}}).json()

    server.given = 200, {}, json.dumps({name: f"{value}0"}).encode()
    assert record(asking(f"{value}0"), reel) == {name: f"{value}0"}
    assert verdict(asking(f"{value}0"), reel) == "verified"
    assert tickreel.verify(reel, programs=[doing(asking(f"{value}1"))]).reason == "request"


@tickreel.recorded
def opens(password):
    return password == "swordfish"


@pytest.mark.parametrize("place", ["argument", "json", "data"])
def test_a_guessed_password_does_not_get_anothers_answer(place, server, reel, tmp_path):
    def guessing(word):
        if place == "argument":
            return lambda: opens(word)
        return lambda: requests.post(f"{server.url}/given", **{place: {"password": word}}).json()

    server.given = 200, {}, b"false"
    assert record(guessing("marlin"), reel) is False
    server.given = 200, {}, b"true"
    assert record(guessing("swordfish"), tmp_path / "again.reel", answers_from=reel) is True


def test_a_plain_password_from_the_environment_is_no_guess(reel, tmp_path, monkeypatch):
    def action():
        return opens(os.environ["MILL_PASSWORD"])

    monkeypatch.setenv("MILL_PASSWORD", "swordfish")
    assert record(action, reel) is True
    monkeypatch.setenv("MILL_PASSWORD", "marlin")
    assert record(action, tmp_path / "again.reel", answers_from=reel) is True


def test_ordinary_text_stays(server, reel, monkeypatch):
    text = 'A key is not-needed. Try /doors?key=brass&token=YOUR_TOKEN, or {"password": "a word"}'

    def action():
        headers = {"Authorization": "Bearer not-needed"}
        return requests.post(f"{server.url}/given", json={"text": text}, headers=headers).text

    monkeypatch.setenv("LOCAL_API_KEY", "not-needed")
    server.given = 200, {}, text.encode()
    assert record(action, reel) == text
    assert all_bytes(reel).count(text.encode()) >= 3  # the request, the answer and the state
    monkeypatch.delenv("LOCAL_API_KEY")
    assert verdict(action, reel) == "verified"


def test_a_recorded_function_whose_own_client_has_a_key(server, reel):
    @tickreel.recorded
    def ask(api_key):
        got = requests.get(f"{server.url}/given", headers={"Authorization": f"Bearer {KEY}"})
        raise ValueError(got.text)

    def action():
        with pytest.raises(ValueError, match="Wrong") as raised:
            ask(OTHER)
        return str(raised.value)

    server.given = 401, {}, f"Wrong: {KEY[:8]}...{KEY[-4:]}, {OTHER}".encode()
    assert KEY[:8] in record(action, reel)
    assert_free_of(KEY, all_bytes(reel))
    assert_free_of(OTHER, all_bytes(reel))
    assert verdict(action, reel) == "verified"


@pytest.mark.parametrize("waits", [False, True], ids=["request", "call"])
def test_a_token_in_a_job(waits, server, reel, tmp_path):
    class Buyer:
        jobs = (tickreel.Job("buy"),)
        bought = None

        def step(self, tick):
            if tick.number == 1:
                token = requests.post(f"{server.url}/given").json()["access_token"]
                if waits:
                    self.bought = tick.call("buy", [token])
                else:
                    tick.request("buy", [token])
            for result in tick.results:
                self.bought = result.value

    def bought(path, **options):
        executors = {"buy": lambda order: [order == [OTHER], *order]}
        with tickreel.record(Buyer, path, executors=executors, **options) as run:
            for _ in range(2):
                run.step()
                run.wait()
        return run.sim.bought

    server.given = 200, {}, json.dumps({"access_token": OTHER}).encode()
    assert bought(reel) == [True, OTHER]
    assert_free_of(OTHER, all_bytes(reel))
    SEEN.clear()
    assert tickreel.verify(reel, programs=[Buyer]).verdict == "verified"
    assert bought(tmp_path / "again.reel", answers_from=reel) == [True, OTHER]


def test_the_page_imports_a_class_with_its_clients_key(server, tmp_path, monkeypatch):
    source = f"""
        import os, urllib.request

        HEADERS = {{"X-Api-Key": os.environ["MILL_API_KEY"]}}

        class EarlyClient:
            def step(self):
                urllib.request.urlopen(urllib.request.Request("{server.url}/text", None, HEADERS))

        if __name__ == "__main__":
            import tickreel

            with tickreel.record(EarlyClient, "run.reel") as run:
                run.step()
    """
    main = app_reels.write(tmp_path / "early_client.py", source)
    app_reels.record(main, name="app.reel", env={"MILL_API_KEY": KEY})
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    [program] = SitePrograms([tmp_path / "run.reel"], Catalog(), [[main]])
    assert tickreel.verify("run.reel", programs=[program.definition]).verdict == "verified"


def test_a_reconfigured_run_keeps_its_token(server):
    class Member:
        token = None

        def step(self):
            self.token = requests.get(f"{server.url}/given").json()["access_token"]

        def snapshot(self):
            return self.token

        def restore(self, state):
            self.token = state

    server.given = 200, {}, json.dumps({"access_token": KEY}).encode()
    with tickreel.Run(Member) as run:
        run.step()
        run.reconfigure({})
    assert run.sim.token == KEY


def test_a_classs_crash_and_notes(server, reel):
    def action():
        requests.get(f"{server.url}/status/?api_key={OTHER}&of=500").raise_for_status()

    with pytest.raises(requests.HTTPError), tickreel.record(doing(action), reel) as run:
        try:
            run.step()
        finally:
            run.note("log", OTHER)
    assert_free_of(OTHER, all_bytes(reel))
    report = tickreel.verify(reel, programs=[doing(action)], details=True)
    assert report.verdict == "verified"
    assert_free_of(OTHER, report.to_json().encode())


AGENT = """
    import json, os, signal, sys, urllib.error, urllib.request

    literal = bytes.fromhex(sys.argv[2]).decode()[::-1]
    sent = {"X-Api-Key": os.environ["MILL_API_KEY"], "Authorization": f"Bearer {literal}"}
    heard = []
    for _ in range(2):
        try:
            urllib.request.urlopen(urllib.request.Request(sys.argv[1], headers=sent))
        except urllib.error.HTTPError as error:
            heard.append(error.read().decode())
            print(heard[-1], sent)
    if "kill" in sys.argv:
        os.kill(os.getpid(), signal.SIGKILL)
    raise RuntimeError(sent, heard)
"""


def recorded_agent(folder, server, *more):
    server.given = 401, {}, f"Wrong: {KEY} and {OTHER}".encode()
    main = app_reels.write(folder / "agent.py", AGENT)
    arguments = f"{server.url}/given", OTHER[::-1].encode().hex(), *more
    return main, app_reels.record(main, *arguments, env={"MILL_API_KEY": KEY})


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="It needs SIGKILL.")
def test_the_tail_of_a_killed_run(server, tmp_path):
    _, reel = recorded_agent(tmp_path, server, "kill")
    assert reel.read_bytes().count(b"Wrong: blanked") == 2
    assert_free_of(KEY, all_bytes(reel))
    assert_free_of(OTHER, all_bytes(reel))


@pytest.mark.slow
def test_a_planted_key_is_in_no_report_export_or_site(server, tmp_path):
    main, reel = recorded_agent(tmp_path, server)
    (out := tmp_path / "out").mkdir()
    program = "--program", main
    reports = "--details", "--report", out / "report.html"
    (out / "site").mkdir()
    (out / "site" / reel.name).write_bytes(reel.read_bytes())
    commands = [
        ("verify", reel, *program, "--json", *reports),
        ("verify", reel, *program, "--details", "--report", out / "junit.xml"),
        ("export", reel, "-o", out / "calls.jsonl"),
        ("export", reel, *program, "-o", out / "watch.html", "--native"),
        ("export", reel, *program, "-o", out / "whole.html"),
        ("site", out / "site", *program, "--replace"),
    ]
    shown = [all_bytes(reel)]
    for command in commands:
        done = shell.run(*command)
        assert done.returncode == 0, done.stdout + done.stderr
        shown.append(done.stdout.encode())
    for file in (each for each in out.rglob("*") if each.is_file()):
        shown += (parts := unpacked(file))
        if file.name in ("calls.jsonl", "watch.html", "whole.html", reel.name):
            assert any(b"Wrong: " in each for each in parts), f"{file.name} was not looked into"
    assert not any(key.encode() in each for each in shown for key in (KEY, OTHER))


SENDING_LITERAL = f"""
    import urllib.request

    def ask(key=None):
        headers = {{"X-Api-Key": key}} if key else {{}}
        return urllib.request.urlopen(urllib.request.Request("URL", headers=headers)).status

    class Agent:
        day = 0

        def step(self):
            self.day += 1
            ask("{OTHER}" if self.day == 3 else None)

    if __name__ == "__main__":
"""
AS_APP = """
        for agent in [Agent()] * 3:
            agent.step()
"""
AS_CLASS = """
        import tickreel

        with tickreel.record(Agent, "run.reel") as run:
            for _ in range(3):
                run.step()
"""


@pytest.mark.slow
@pytest.mark.parametrize("ending", [AS_APP, AS_CLASS], ids=["app", "class"])
def test_a_key_of_no_known_shape_in_the_source_is_not_published(ending, server, tmp_path):
    source = SENDING_LITERAL.replace("URL", f"{server.url}/text") + ending
    main = app_reels.write(tmp_path / "agent.py", source)
    app_reels.record(main, name="app.reel")
    reel = tmp_path / ("app.reel" if ending is AS_APP else "run.reel")
    done = shell.run("export", reel, "--program", main, "-o", page := tmp_path / "page.html")
    assert "agent.py holds a credential that the program sends on line" in done.stderr
    assert OTHER not in done.stderr
    assert not page.exists()


@pytest.mark.slow
@pytest.mark.parametrize("options", [[], ["--native"]])
def test_a_key_in_a_state_before_its_call_is_not_published(options, server, tmp_path):
    source = SENDING_LITERAL.replace("URL", f"{server.url}/text") + AS_CLASS
    source = source.replace(f'"{OTHER}"', "self.pass_on").replace(
        "day = 0", f'def __init__(self): self.day, self.pass_on = 0, "{OTHER[::-1]}"[::-1]'
    )
    main = app_reels.write(tmp_path / "agent.py", source)
    app_reels.record(main, name="app.reel")
    page = tmp_path / "page.html"
    done = shell.run("export", tmp_path / "run.reel", "--program", main, "-o", page, *options)
    assert "run.reel holds a credential that the program sends in the state" in done.stderr
    assert not page.exists()


def unpacked(file):
    data = file.read_bytes()
    if file.suffix == ".reel":
        return [all_bytes(file)]
    if file.suffix == ".whl" and "agent" in file.name:
        with zipfile.ZipFile(file) as wheel:
            return [wheel.read(name) for name in wheel.namelist()]
    parts = [data]
    for text in data.replace(b"<", b">").split(b">") if file.suffix == ".html" else ():
        if text.strip().startswith(b"H4sI"):
            parts.append(inner := gzip.decompress(base64.b64decode(text)))
            if inner.startswith(forgery.PREAMBLE):
                (copy := file.parent.parent / "inner.reel").write_bytes(inner)
                parts.append(all_bytes(copy))
    return parts


def test_a_reel_sets_only_stand_ins_and_base_addresses():
    address = "http://127.0.0.1:9"
    refused = "HTTPS_PROXY PROXY_URL PIP_INDEX_URL TICKREEL_PYODIDE_URL PYTHONPATH PATH A=B_URL"
    settings = dict.fromkeys([*refused.split(), "MILL_URL", "MILL_API_KEY"], address)
    settings |= {"LD_PRELOAD": None, "FILE_URL": "file:///a", "OTHER_API_KEY": None}
    assert variables_for(settings) == {"MILL_URL": address, "OTHER_API_KEY": "blanked~"}


def test_a_reels_address_reaches_no_other_thread_and_no_resumed_run(
    server, reel, tmp_path, monkeypatch
):
    elsewhere, is_replaying, has_looked = [], threading.Event(), threading.Event()

    class Asker:
        def __init__(self):
            base = os.environ.get("MILL_URL", "http://127.0.0.1:9")
            self.get = lambda: requests.get(f"{base}/text")

        def step(self):
            self.status = self.get().status_code
            if not run.recording:
                is_replaying.set()
                has_looked.wait()

    def look():
        is_replaying.wait()
        elsewhere.append(os.environ.get("MILL_URL"))
        has_looked.set()

    monkeypatch.setenv("MILL_URL", server.url)
    with tickreel.record(Asker, reel) as run:
        run.step()
    assert any(server.url in str(each) for each in forgery.Frames.read(reel).all(CALLS))
    monkeypatch.delenv("MILL_URL")
    threading.Thread(target=look, daemon=True).start()
    assert tickreel.verify(reel, programs=[Asker]).verdict == "verified"
    assert elsewhere == [None]
    with pytest.raises(tickreel.Diverged):
        tickreel.resume(reel, tmp_path / "more.reel", programs=[Asker])
