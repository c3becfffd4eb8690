import re
import shlex
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def blocks(language):
    text = (ROOT / "README.md").read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_the_first_example_records_verifies_and_diverges_after_a_change(tmp_path):
    def python(*arguments):
        command = [sys.executable, *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    [source], script = blocks("python"), tmp_path / "walk.py"
    record, verify, _ = map(shlex.split, blocks("sh")[1].splitlines())
    script.write_text(source)
    assert python(*record[1:]).returncode == 0
    assert "verified  walk.reel  100 ticks" in python("-m", *verify).stdout

    script.write_text(source.replace("[-1, 0, 1]", "[-2, 0, 2]"))
    assert "diverged" in python("-m", *verify).stdout


def test_every_link_in_the_docs_leads_somewhere():
    links = [
        (page, *link.partition("#")[::2])
        for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]
        for link in re.findall(r"\]\(([^):]+)\)", page.read_text(encoding="utf-8"))
    ]
    assert len(links) > 30
    for page, file, anchor in links:
        target = page.parent / file if file else page
        assert target.exists(), f"{page.name} links to {file}"
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
            assert anchor in slugs, f"{page.name} links to {file}#{anchor}"
