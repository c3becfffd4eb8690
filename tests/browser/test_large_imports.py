"""A large package runs when it is first used, and not when it is imported."""

import sys

import pytest

from tickreel.browser import imports
from tickreel.sim.progress import listening


@pytest.mark.parametrize(
    "use", ["size = large.SIZE", "from large import SIZE as size", "from large.part import size"]
)
def test_a_large_package_waits_for_its_first_use(use, tmp_path, monkeypatch, capsys):
    (tmp_path / "large").mkdir()
    (tmp_path / "large/__init__.py").write_text("from .part import size as SIZE\nprint('ran')")
    (tmp_path / "large/part.py").write_text("size = 3")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(imports, "_LOADED_ON_USE", ["large"])
    monkeypatch.setattr(sys, "meta_path", [imports.LargeImports(), *sys.meta_path])
    beats, names = [], {}
    try:
        exec("import large\nimport large as again", names)
        assert capsys.readouterr().out == ""
        with listening(lambda: beats.append(1), seconds=0):
            exec(use, names)
        assert (names["size"], capsys.readouterr().out, any(beats)) == (3, "ran\n", True)
    finally:
        del sys.modules["large"], sys.modules["large.part"]
