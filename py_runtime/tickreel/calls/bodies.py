"""The bodies of HTTP requests and responses, as a reel stores them and as a library wants them."""

import json
import re
import zlib
from collections.abc import Iterator
from typing import Any

from tickreel.calls.secrets import Secrets
from tickreel.errors import BadValue
from tickreel.sim.credentials.stand_ins import as_bytes, as_text
from tickreel.sim.values import encode, wire

Headers = list[tuple[str, str]]

CHUNK_BYTES = 64 * 1024
# A larger body is stored in parts, as a stream is.
LARGEST_WHOLE = 4 * 2**20
_LARGEST_REQUEST = wire.MAX_VALUE_BYTES - 2**20
_WINDOW_BITS = {"gzip": 31, "x-gzip": 31, "deflate": 15}
# The headers that choose the answer, and are the same in every version of a client.
_DECIDING = {
    *("accept", "accept-language", "range", "if-match", "if-none-match", "if-modified-since"),
    *("anthropic-beta", "openai-beta"),
}
_USUAL = "*/*", "application/json"
_FORM_FIELD = re.compile(r'(?<=form-data; name=")([\w.-]{3,50})("\r\n\r\n)([^\r\n]{1,4096})')


def header(headers: Headers, name: str) -> str:
    return next((value for each, value in headers if each.lower() == name), "")


def encoded_request(
    method: str, url: str, headers: Headers, body: bytes, secrets: Secrets
) -> bytes:
    """JSON is stored as a value, so that neither its spacing nor a client's order matters."""
    if len(body) > _LARGEST_REQUEST:
        problem = f"is larger than the limit of {_LARGEST_REQUEST >> 20} MiB, and was not sent"
        remedy = "send it from a @tickreel.recorded function that takes the file's path"
        raise BadValue("The request's body", f"{problem}; {remedy}")
    secrets.learn_from_headers(headers)
    request: dict[str, Any] = {"method": method.upper(), "url": secrets.address(url)}
    deciding = {k.lower(): v for k, v in headers if k.lower() in _DECIDING and v not in _USUAL}
    if deciding:
        request["headers"] = dict(sorted(deciding.items()))
    if not body:
        return encode(request)
    kind = header(headers, "content-type")
    if header(headers, "content-encoding") in _WINDOW_BITS:
        body = _inflated(body)
    text = as_text(body)
    if boundary := re.search(r'boundary="?([^";\s]+)', kind):  # it is random
        text = text.replace(f"--{boundary[1]}", "--boundary")
        text = _FORM_FIELD.sub(lambda m: m[1] + m[2] + secrets.argument(m[3], m[1]), text)
    is_form = "urlencoded" in kind and not text.lstrip().startswith(("{", "["))
    body = as_bytes(secrets.request(text, has_parameters=is_form))
    try:
        value = json.loads(body)
        value = dict(sorted(value.items())) if type(value) is dict else value
        data = encode({**request, "json": value})
        if len(data) <= wire.MAX_VALUE_BYTES and not wire.too_many_values(data):
            return data
    except (ValueError, RecursionError):
        pass
    return encode({**request, "body": body})


def whole_body(body: Any) -> bytes:
    """A request's body, which a library may take as a text, a file or chunks."""
    body = body.read() if hasattr(body, "read") else body
    if body is None or isinstance(body, str):
        return as_bytes(body or "")
    try:
        return memoryview(body).tobytes()
    except TypeError:
        return b"".join(map(whole_body, body))


def is_zipped(headers: Headers) -> bool:
    return header(headers, "content-encoding").lower() in _WINDOW_BITS


def unzipped(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """A reel holds a body decoded, or nothing could find a credential in it."""
    inflater = None
    for chunk in chunks:
        while chunk:
            if inflater is None or inflater.eof:
                is_bare = inflater is None and chunk[0] != 0x1F and chunk[0] & 0x0F != 8
                inflater = zlib.decompressobj(-15 if is_bare else 47)
            yield inflater.decompress(chunk, LARGEST_WHOLE)
            chunk = inflater.unconsumed_tail or inflater.unused_data
    if inflater is not None:
        yield inflater.flush()


class BodyCompressor:
    """Encodes a body again as its headers say, so that a program which decodes it still can."""

    def __init__(self, headers: Headers) -> None:
        bits = _WINDOW_BITS.get(header(headers, "content-encoding").lower())
        self._deflater = zlib.compressobj(0, zlib.DEFLATED, bits) if bits else None

    def add(self, chunk: bytes, *, is_last: bool) -> bytes:
        if self._deflater is None:
            return chunk
        mode = zlib.Z_FINISH if is_last else zlib.Z_SYNC_FLUSH
        return self._deflater.compress(chunk) + self._deflater.flush(mode)


def _inflated(body: bytes) -> bytes:
    try:
        inflater = zlib.decompressobj(47)
        data = inflater.decompress(body, _LARGEST_REQUEST)
    except zlib.error:
        return body
    return data if inflater.eof else body
