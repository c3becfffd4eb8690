import pytest


@pytest.fixture
def reel(tmp_path):
    """Where a test's reel goes."""
    return tmp_path / "run.reel"
