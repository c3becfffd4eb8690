"""Every relative link and anchor in the project's pages leads somewhere."""

import re

import pytest
from manual import DOCS, ROOT

PAGES = [*ROOT.glob("*.md"), ROOT / "examples/README.md", *DOCS.rglob("*.md")]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)


def links(page):
    """Each link that stays in the project, with the file and the anchor that it names."""
    for link in re.findall(r"\]\(([^):]+)\)", prose(page)):
        file, _, anchor = link.partition("#")
        yield link, (page.parent / file).resolve() if file else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings}


def dead_links(page):
    return [
        link
        for link, target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]


def test_every_link_leads_somewhere():
    dead = {str(page.relative_to(ROOT)): dead_links(page) for page in PAGES}
    assert {"README.md", "CHANGELOG.md", "docs/glossary.md"} <= dead.keys()
    assert {page: found for page, found in dead.items() if found} == {}


def test_every_page_is_in_a_table_of_contents():
    listed = {target for index in DOCS.rglob("README.md") for _, target, _ in links(index)}
    assert {page.resolve() for page in DOCS.rglob("*.md")} - listed == {DOCS / "README.md"}


@pytest.mark.parametrize("link", ["gone.md", "page.md#gone", "#gone", "#a-comment"])
def test_a_dead_link_is_found(link, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(f"# It's `here`\n[a](page.md#its-here) [b]({link})\n```sh\n# A comment\n```\n")
    assert dead_links(page) == [link]
