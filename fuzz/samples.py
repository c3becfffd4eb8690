"""Sound documents to start from: the samples, and the examples in the manual."""

import contextlib
import json
import re
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]


def sample_worlds() -> list[Any]:
    paths = sorted(ROOT.glob("py_runtime/tickreel/room/samples/*/world.json"))
    return [json.loads(path.read_bytes()) for path in paths]


def documented(key: str) -> list[Any]:
    """The JSON examples in docs/ that have this key."""
    examples = []
    for page in sorted(ROOT.glob("docs/**/*.md")):
        for text in re.findall(r"```json\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
            with contextlib.suppress(ValueError):
                examples.append(json.loads(text))
    return [each for each in examples if key in each]
