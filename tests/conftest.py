import gc
import os
import sys

import pytest
from hypothesis import settings

# A full collection walks all that the tests have imported, and in a fork it copies all that too.
gc.set_threshold(20_000, 10, 100)

settings.register_profile("library", derandomize=True, database=None, deadline=None)
settings.load_profile("library")
# No test may reach for Pyodide's public distribution. Nothing listens here.
os.environ["TICKREEL_PYODIDE_URL"] = "http://127.0.0.1:9/"


@pytest.fixture(scope="session", autouse=True)
def _download_cache(tmp_path_factory):
    os.environ["TICKREEL_CACHE"] = str(tmp_path_factory.mktemp("downloads"))


@pytest.fixture(autouse=True)
def _own_search_path(monkeypatch):
    """Loading a program adds its folder, in which a later test would find another game.py."""
    monkeypatch.setattr(sys, "path", list(sys.path))


def pytest_collection_modifyitems(items):
    """A parallel run must not end with the longest test, or with all workers waiting for hosts."""
    items.sort(key=lambda it: (it.path.name != "test_install.py", it.path.parent.name != "host"))


@pytest.fixture
def reel(tmp_path):
    """Where a test's reel goes."""
    return tmp_path / "run.reel"


@pytest.fixture
def probing_this_file(request, monkeypatch):
    """The doctor examines a local class in a fork, where it would recompile every test module."""
    is_own = "tickreel.native.doctor.probes.is_own"
    monkeypatch.setattr(is_own, lambda file: file == str(request.path))
