"""Reads the pages of the manual, which are named by their paths within docs/."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"


def text_of(page):
    return (DOCS / page).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", text_of(page), re.DOTALL)


def pages_in(*folders):
    paths = [path for folder in folders for path in (DOCS / folder).glob("*.md")]
    return sorted(path.relative_to(DOCS).as_posix() for path in paths)
