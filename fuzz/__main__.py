"""python -m fuzz READER FOLDER [libFuzzer's flags, or files to run once]"""

import importlib
import logging
import random
import resource
import sys
from pathlib import Path

import atheris

from fuzz.faults import Faults
from fuzz.samples import ROOT
from fuzz.target import Target

# The module with each reader's target, and the packages whose coverage guides the search.
READERS = {
    "reel": ("reels", ["reel", "replay", "sim"]),
    "series": ("reels", ["reel"]),
    "archive": ("archives", ["reel"]),
    "growing": ("growing", ["reel", "backend"]),
    "value": ("values", ["values"]),
    "chat": ("chats", ["chats", "calls"]),
    "settings": ("settings", ["native"]),
    "script": ("worlds", ["script", "behavior"]),
    "graph": ("worlds", ["script", "behavior"]),
    "world": ("worlds", ["room", "behavior"]),
    "chart": ("charts", ["chart"]),
    "tiled": ("maps", ["tiled", "importer"]),
    "host": ("messages", ["host", "room"]),
    "workshop": ("orders", ["workshop"]),
}
MEMORY_BYTES = 3 * 2**30
FLAGS = ["-max_total_time=600", "-max_len=200000", "-print_final_stats=1", "-rss_limit_mb=0"]


def load(reader: str) -> Target:
    module, guides = READERS[reader]
    source = ROOT / "py_runtime"
    paths = [each.relative_to(source).with_suffix("") for each in source.glob("tickreel/**/*.py")]
    others = [
        ".".join(each.parts)
        for each in paths
        if set(guides).isdisjoint(each.parts[1:-1]) or "art" in each.parts
    ]
    with atheris.instrument_imports(include=["tickreel"], exclude=others):
        target: Target = getattr(importlib.import_module(f"fuzz.{module}"), reader.upper())
    return target


def main(reader: str, folder: Path, arguments: list[str]) -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    logging.disable()
    corpus, scratch = folder / "corpus", folder / "scratch"
    corpus.mkdir(parents=True, exist_ok=True)
    scratch.mkdir(exist_ok=True)
    target, faults = load(reader), Faults(folder / "faults")
    seeds = target.seeds(scratch)
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(seed)

    def mutate(data: bytes, most_bytes: int, number: int) -> bytes:
        chance = random.Random(number)
        # Most of a corpus is refused early, so sound inputs get a share of their own.
        if not data or chance.random() < 0.5:
            data = chance.choice(seeds)
        if chance.random() < 0.9 and (mutated := target.mutate(data, chance)) is not None:
            return mutated[:most_bytes]
        return bytes(atheris.Mutate(data, most_bytes))

    def check(data: bytes) -> None:
        with faults.noting(data):
            target.check(data, scratch)

    has_files = any(not each.startswith("-") for each in arguments)
    flags = [*FLAGS, f"-artifact_prefix={folder}/", *arguments]
    atheris.Setup(
        [reader, *flags, *([] if has_files else [str(corpus)])], check, custom_mutator=mutate
    )
    atheris.Fuzz()


if len(sys.argv) < 3 or sys.argv[1] not in READERS:
    sys.exit(f"{__doc__}\nThe readers are {', '.join(READERS)}.")
sys.path += [str(ROOT / "tests" / each) for each in ("support", "room", "calls")]  # for the seeds
main(sys.argv[1], Path(sys.argv[2], sys.argv[1]).resolve(), sys.argv[3:])
