"""Each HTTP library gives a program the same without Tickreel, while recording and in replay."""

import asyncio
import contextlib
import gc
import gzip
import hashlib
import io
import re
import shutil
import socket
import ssl
import subprocess
import urllib.error
import urllib.request
import zlib

import httpx
import httpx2
import pytest
import requests
import shell
from web_server import TEXT, WebServer, record, verdict

import tickreel

pytestmark = pytest.mark.filterwarnings(
    "error::ResourceWarning", "error::pytest.PytestUnraisableExceptionWarning"
)
NO_CERTIFICATES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # loading the usual ones is slow


def summary(status, reason, url, headers, body):
    return [status, reason, str(url), [*map(list, headers)], hashlib.sha1(body).hexdigest()]


def with_httpx(module):
    def fetch(method, url, body=None, timeout=20, proxy=None, trust=None):
        verify = ssl.create_default_context(cafile=trust) if trust else NO_CERTIFICATES
        with module.Client(verify=verify, proxy=proxy, timeout=timeout, trust_env=False) as client:
            got = client.request(method, url, content=body, follow_redirects=True)
        return summary(got.status_code, got.reason_phrase, got.url, got.headers.raw, got.content)

    return fetch


def with_async_httpx(method, url, body=None, timeout=20, proxy=None, trust=None):
    async def chunks():
        for chunk in body:
            yield chunk

    async def fetch():
        verify = ssl.create_default_context(cafile=trust) if trust else NO_CERTIFICATES
        content = body if isinstance(body, bytes | None) else chunks()
        async with httpx2.AsyncClient(
            verify=verify, proxy=proxy, timeout=timeout, trust_env=False
        ) as client:
            return await client.request(method, url, content=content, follow_redirects=True)

    got = asyncio.run(fetch())
    return summary(got.status_code, got.reason_phrase, got.url, got.headers.raw, got.content)


def with_requests(method, url, body=None, timeout=20, proxy=None, trust=None):
    with requests.Session() as session:
        session.trust_env, session.verify = False, trust or True
        got = session.request(method, url, data=body, timeout=timeout, proxies={"http": proxy})
    return summary(got.status_code, got.reason, got.url, got.headers.items(), got.content)


def with_urllib(method, url, body=None, timeout=20, proxy=None, trust=None):
    context = ssl.create_default_context(cafile=trust) if trust else NO_CERTIFICATES
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({"http": proxy} if proxy else {}),
        urllib.request.HTTPSHandler(context=context),
        urllib.request.HTTPCookieProcessor(),
    )
    try:
        got = opener.open(urllib.request.Request(url, body, method=method), timeout=timeout)
    except urllib.error.HTTPError as error:
        got = error
    with got:
        body = got.read()
        body = zlib.decompress(body, 47) if got.headers["content-encoding"] else body
        return summary(got.status, got.reason, got.url, got.headers.items(), body)


LIBRARIES = {
    "httpx": with_httpx(httpx),
    "httpx2": with_httpx(httpx2),
    "async": with_async_httpx,
    "requests": with_requests,
    "urllib": with_urllib,
}


@pytest.fixture(params=LIBRARIES)
def fetch(request):
    return LIBRARIES[request.param]


@pytest.fixture(scope="module")
def server():
    with WebServer() as server:
        yield server


def outcome(action):
    try:
        return action()
    except Exception as error:
        kinds = [each.__name__ for each in type(error).__mro__]
        reason = getattr(error, "reason", None)
        facts = getattr(error, "errno", None), type(reason).__name__, getattr(reason, "errno", None)
        return [kinds, re.sub("0x[0-9a-f]+", "", str(error)), *facts]


def assert_alike(action, reel, server):
    plain = outcome(action)
    assert record(lambda: outcome(action), reel) == plain
    asked = len(server.requests)
    assert verdict(lambda: outcome(action), reel) == "verified"
    assert len(server.requests) == asked
    return plain


PATHS = (
    "text gzip deflate chunked closed redirect/302 cookie empty/204 empty/304 status/404 status/503"
)


def test_every_kind_of_response(fetch, server, reel):
    def action():
        got = {path: fetch("GET", f"{server.url}/{path}") for path in PATHS.split()}
        return got | {"head": fetch("HEAD", f"{server.url}/text")}

    got = assert_alike(action, reel, server)
    assert got["gzip"][-1] == got["closed"][-1] == hashlib.sha1(TEXT).hexdigest()
    assert shell.eventually(lambda: not server.connections)


def test_every_kind_of_body(fetch, server, reel):
    def action():
        bodies = [b"\xff\x00", b'{"b": 1, "a": NaN}', io.BytesIO(TEXT), iter([b"a", b"b"])]
        got = [fetch("POST", f"{server.url}/echo", body) for body in bodies]
        return [*got, outcome(lambda: fetch("POST", f"{server.url}/redirect/307", b"again"))]

    assert [each[0] for each in assert_alike(action, reel, server)][:4] == [200] * 4


def test_forms_and_multipart_and_a_file_after_a_redirect(server, reel):
    def action():
        client = httpx.Client(verify=NO_CERTIFICATES)
        with client:
            return [
                post(f"{server.url}/echo", data={"a": "1 ü"}, **more).json()
                for post in (requests.post, client.post)
                for more in ({}, {"files": {"f": ("f.bin", io.BytesIO(TEXT))}})
            ] + [requests.post(f"{server.url}/redirect/307", data=io.BytesIO(TEXT)).json()]

    assert assert_alike(action, reel, server)[-1]["length"] == str(len(TEXT))


@pytest.mark.parametrize("path", ["silent", "stalled", "hangup", "short", "refused"])
def test_errors_keep_their_class_and_text(fetch, path, server, reel):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        base = f"http://127.0.0.1:{unused.getsockname()[1]}" if path == "refused" else server.url
        timeout = 0.05 if path in ("silent", "stalled") else 20

        def action():
            return fetch("GET", f"{base}/{path}", timeout=timeout)

        live = record(lambda: outcome(action), reel)
        assert "Exception" in live[0]
        assert verdict(lambda: outcome(action), reel) == "verified"
        if timeout > 1:  # on a loaded machine, a short one may end at another point
            assert live == outcome(action)


@contextlib.contextmanager
def lines_of(library, url):
    if library == "requests":
        with requests.get(url, stream=True) as got:
            yield got.iter_content(None)
    elif library == "urllib":
        with urllib.request.urlopen(url) as got:
            yield iter(got)
    else:
        with httpx.stream("GET", url, verify=NO_CERTIFICATES) as got:
            yield got.iter_bytes()


@pytest.mark.parametrize("path", ["paced", "unframed"])
@pytest.mark.parametrize("library", ["httpx", "requests", "urllib"])
@pytest.mark.parametrize("leaves_early", [False, True])
def test_a_stream_arrives_bit_by_bit(library, path, leaves_early, reel):
    def action():
        with lines_of(library, f"{server.url}/{path}") as lines:
            first = next(lines)
            server.may_go_on.release()
            return [first] if leaves_early else [first, *lines]

    with WebServer() as server:
        assert record(action, reel) == [b"first\n", b"second\n"][: 2 - leaves_early]
        assert shell.eventually(lambda: not server.connections)
    assert verdict(action, reel) == "verified"
    gc.collect(0)


def test_a_program_may_decode_the_raw_body_itself(server, reel):
    def action():
        with requests.get(f"{server.url}/gzip", stream=True) as got:
            return gzip.decompress(got.raw.read())

    assert assert_alike(action, reel, server) == TEXT


@pytest.mark.parametrize("library", ["httpx", "requests", "urllib"])
def test_a_large_response_is_stored_in_parts(library, server, reel):
    assert_alike(lambda: LIBRARIES[library]("GET", f"{server.url}/large"), reel, server)


def test_a_request_past_the_limit_is_refused_and_the_recording_goes_on(server, reel):
    def action():
        refused = outcome(lambda: with_requests("POST", f"{server.url}/echo", bytes(60 * 2**20)))
        return refused[1], with_requests("GET", f"{server.url}/text")[0]

    problem, status = record(action, reel)
    assert "larger than the limit of 59 MiB" in problem
    assert (status, verdict(action, reel)) == (200, "verified")


def test_a_proxy_is_used(fetch, server, reel):
    with WebServer() as target:
        assert_alike(lambda: fetch("GET", f"{target.url}/echo", proxy=server.url), reel, server)
    assert (target.requests, server.requests[-1][0]) == ([], f"{target.url}/echo")


@pytest.mark.skipif(not shutil.which("openssl"), reason="It needs openssl.")
def test_https_with_and_without_trust(tmp_path, reel):
    pem = str(tmp_path / "local.pem")
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
    names = "-subj /CN=local -addext subjectAltName=IP:127.0.0.1"
    files = "-keyout", pem, "-out", pem
    subprocess.run([*command.split(), *names.split(), *files], check=True, capture_output=True)

    def action():
        return [
            outcome(lambda: fetch("GET", f"{server.url}/text", trust=trust))  # noqa: B023
            for fetch in LIBRARIES.values()
            for trust in (pem, None)
        ]

    with WebServer(pem) as server:
        got = assert_alike(action, reel, server)
    assert [each[0] for each in got[::2]] == [200] * len(LIBRARIES)
    assert all("CERTIFICATE_VERIFY_FAILED" in each[1] for each in got[1::2])


def test_a_header_that_chooses_the_answer_is_part_of_the_request(server, reel):
    def asking(**headers):
        return lambda: requests.get(f"{server.url}/text", headers=headers).status_code

    record(asking(Range="bytes=0-9", Trace="1"), reel)
    assert verdict(asking(Range="bytes=0-9", Trace="2"), reel) == "verified"
    assert verdict(asking(Range="bytes=10-19"), reel).startswith("diverged")


def test_outside_a_run_a_library_gives_its_own_response(server, reel):
    record(lambda: None, reel)
    with requests.get(f"{server.url}/text", stream=True) as got:
        assert type(got.raw).__module__ == "urllib3.response"
    with httpx.stream("GET", f"{server.url}/text", verify=NO_CERTIFICATES) as got:
        assert "network_stream" in got.extensions


def test_a_client_in_the_state_is_left_out(server, reel):
    class Reader:
        def __init__(self):
            self.clients = requests.Session(), httpx.Client(verify=NO_CERTIFICATES)

        def step(self):
            self.sizes = [len(each.get(f"{server.url}/cookie").text) for each in self.clients]

    with tickreel.record(Reader, reel) as run:
        run.step()
    for client in run.sim.clients:
        client.close()
    report = tickreel.verify(reel, programs=[Reader])
    assert (report.verdict, bool(report.unchecked)) == ("verified", True)
