"""The script that PyScript runs for the console. The frame calls what `__export__` names."""

from collections.abc import Awaitable
from typing import Any

from console_host import ask_reel, open_source  # see interpreter.ts
from pyodide.ffi import create_proxy

__export__ = ["open_reel", "answer"]

kept: dict[str, Any] = {}


def keep(message: bytes, data: bytes) -> None:
    kept["message"] = message


async def open_reel(source: str) -> None:
    kept["reel"] = await open_source(source, create_proxy(keep))


def answer(request: str) -> str | Awaitable[str]:
    """Firefox reports an error when it stops a task, so only a reel that has to wait gets one."""
    if kept["reel"].switches_stacks:
        return answer_in_task(request)
    kept["reel"].answer(request)
    return last_message()


async def answer_in_task(request: str) -> str:
    await ask_reel(kept["reel"], request)
    return last_message()


def last_message() -> str:
    return str(kept["message"], "utf-8")  # those before the last are signs of life
