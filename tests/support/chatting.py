"""Records calls whose answers a test has written out, from a class and a loopback server."""

import contextlib
import json
import threading
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import tickreel


def said(role, content, **more):
    return {"role": role, "content": content, **more}


def chat(*messages, **more):
    return {"model": "small", "messages": list(messages), **more}


def completion(text, **more):
    usage = {"prompt_tokens": 10, "completion_tokens": 2}
    return {"choices": [{"message": said("assistant", text)}], "usage": usage, **more}


def stream(*events):
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events)


class Poster:
    """Posts what `requests` has for each tick. Those in a tuple go out from threads."""

    url, requests = "", ()

    def step(self, tick):
        requests = self.requests[tick.number - 1]
        if isinstance(requests, tuple):
            with ThreadPoolExecutor(len(requests)) as pool:
                list(pool.map(self.post, requests))
        else:
            self.post(requests)

    def post(self, body):
        data = json.dumps(body).encode()
        with (
            contextlib.suppress(urllib.error.HTTPError),
            urllib.request.urlopen(self.url, data) as got,
        ):
            got.read()

    def snapshot(self):
        return 0


class CannedServer(ThreadingHTTPServer):
    """An answer is JSON, the text of a stream, or a status and one of those."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def poster(self, requests, path="/v1/chat"):
        return type("Poster", (Poster,), {"url": self.url + path, "requests": requests})

    def record(self, reel, requests, answers, path="/v1/chat", **settings):
        """`answers` are given in turn, or else are a function of the request."""
        waiting = None if callable(answers) else iter(answers)
        self.answer = answers if waiting is None else lambda _: next(waiting)
        with tickreel.record(self.poster(requests, path), reel, **settings) as run:
            for _ in requests:
                run.step()
        return reel


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        answer = self.server.answer(
            json.loads(self.rfile.read(int(self.headers["content-length"])))
        )
        status, answer = answer if isinstance(answer, tuple) else (200, answer)
        is_stream = isinstance(answer, str)
        body = (answer if is_stream else json.dumps(answer)).encode(errors="replace")
        self.send_response(status)
        self.send_header("content-type", "text/event-stream" if is_stream else "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
