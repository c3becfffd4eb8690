import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from running import EXAMPLES, filmed, output_of, python

import tickreel

SCRIPT = EXAMPLES / "llm_agents" / "record_village.py"
KEY = "made-up-key-4711"


@pytest.fixture
def village(example):
    return example("llm_agents", "village").Village


@contextmanager
def endpoint(respond):
    """A loopback server. `respond` turns a prompt into the bytes of a whole HTTP response."""
    calls = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            calls.append((self.path, self.headers["Authorization"], body["model"]))
            self.wfile.write(respond(body["messages"][0]["content"]))

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=[0.02])
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", calls
        finally:
            server.shutdown()
            thread.join()


def completion(text):
    body = json.dumps({"choices": [{"message": {"role": "assistant", "content": text}}]})
    return f"HTTP/1.0 200 OK\r\n\r\n{body}".encode()


def unpacked(reel):
    """Frames are compressed, so a search of the file's bytes would find nothing."""
    tickreel.export(reel, reel.with_suffix(".jsonl"))
    return reel.with_suffix(".jsonl").read_text(encoding="utf-8")


def test_villagers_follow_the_answers_and_replay_needs_no_endpoint(tmp_path, village):
    both_asked = threading.Barrier(2, timeout=30)

    def respond(prompt):
        if "Cleo" in prompt:
            return completion("I would rather stay.")
        both_asked.wait()  # the calls of one tick run side by side
        has_been_out = "today: none" not in prompt
        return completion("The Meadow, not the well." if has_been_out else "To the forge!")

    with endpoint(respond) as (url, calls):
        options = "--base-url", url, "--model", "tiny", "--errands", "2"
        printed = output_of(tmp_path, SCRIPT, *options, CHAT_API_KEY=KEY)
    assert calls == [("/v1/chat/completions", f"Bearer {KEY}", "tiny")] * 6
    assert "Ada went to: forge, meadow" in printed

    reel = tmp_path / "village.reel"
    report = tickreel.verify(reel, programs=[village])
    assert (report.verdict, report.executor_calls, report.jobs_pending) == ("verified", 0, 0)
    assert [job.outcome for job in report.jobs] == ["ok"] * 6
    with tickreel.open(reel, programs=[village]) as replay:
        assert replay.state(replay.last_tick)["Cleo"]["visited"] == []
        assert replay.state(60)["Bram"]["goal"] == "meadow"
    ada = filmed(reel, village)[-1].poses("Ada")[-1]
    assert (ada.x, ada.y) == (2, 8)


def test_a_key_that_the_endpoint_quotes_stays_out_of_the_reel(tmp_path, village):
    responses = [
        completion(f"The well, says {KEY}."),
        f"HTTP/1.0 401 Bad key {KEY}\r\n\r\nBad key {KEY}".encode(),
        f"not HTTP at all {KEY}\r\n\r\n".encode(),
    ]
    with endpoint(lambda prompt: responses.pop()) as (url, _):
        settings = {"CHAT_BASE_URL": url, "CHAT_MODEL": "tiny", "CHAT_API_KEY": KEY}
        done = python(tmp_path, SCRIPT, "--errands", "1", **settings)
    assert done.returncode == 0
    assert "A call failed: HTTP status 401" in done.stderr

    stored = unpacked(tmp_path / "village.reel")
    for text in ("The well, says [key].", "HTTP status 401", "RemoteProtocolError"):
        assert text in stored
    assert KEY not in stored + done.stdout + done.stderr
    assert tickreel.verify(tmp_path / "village.reel", programs=[village]).verdict == "verified"


@pytest.mark.filterwarnings("error::tickreel.RestoreWarning")
def test_the_village_restores_in_the_middle_of_a_walk(tmp_path, village):
    reel, executors = tmp_path / "a.reel", {"chat": lambda prompt: "harbour"}
    with tickreel.record(village, reel, executors=executors, checkpoint_every=10) as run:
        for _ in range(15):
            run.step()
            run.wait()
    with tickreel.open(reel, programs=[village]) as replay:
        assert replay.state(14)["Ada"]["goal"] == "harbour"


def test_there_is_no_default_endpoint(tmp_path):
    done = python(tmp_path, SCRIPT, "--model", "tiny")
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "give --base-url" in done.stderr
