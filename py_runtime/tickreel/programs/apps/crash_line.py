"""Which of an app's lines has raised, in a form that outlasts edits elsewhere in its source."""

import linecache
import os
import traceback
import zlib

from tickreel.outside.surroundings import Surroundings


def checksums_of_line(app: Surroundings, error: BaseException, started: float) -> dict[str, int]:
    """Of the last of the app's own lines in the traceback, and of its function's name.

    A shipped game may have no source, and a file that was edited after `started` has another.
    """
    places = [(frame.f_code, number) for frame, number in traceback.walk_tb(error.__traceback__)]
    own = [(code, number) for code, number in places if app.is_own_file(code.co_filename)]
    if not own:
        return {}
    code, number = own[-1]
    found = {"function": checksum(code.co_name)}
    lines = [line.strip() for line in _lines_of(code.co_filename, started)]
    if number is not None and 0 < number <= len(lines):
        line = lines[number - 1]
        found["line"] = checksum(f"{lines[:number].count(line)} {line}")
    return found


def _lines_of(file: str, started: float) -> list[str]:
    try:
        is_edited = os.stat(file).st_mtime > started  # noqa: PTH116
    except OSError:
        return []
    return [] if is_edited else linecache.getlines(file)


def checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogatepass"))
