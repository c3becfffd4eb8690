import pytest
from hypothesis import settings

settings.register_profile("library", derandomize=True, database=None, deadline=None)
settings.load_profile("library")


@pytest.fixture
def reel(tmp_path):
    """Where a test's reel goes."""
    return tmp_path / "run.reel"
