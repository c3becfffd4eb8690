import pytest
from hypothesis import settings

settings.register_profile("library", derandomize=True, database=None, deadline=None)
settings.load_profile("library")


def pytest_collection_modifyitems(items):
    """The longest test starts first, so that a parallel run does not end by waiting for it."""
    items.sort(key=lambda item: item.path.name != "test_install.py")


@pytest.fixture
def reel(tmp_path):
    """Where a test's reel goes."""
    return tmp_path / "run.reel"
