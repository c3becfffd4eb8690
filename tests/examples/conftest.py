import importlib

import pytest
from running import EXAMPLES


@pytest.fixture
def example(monkeypatch):
    """Imports a module of an example, beside its siblings."""

    def load(folder, module):
        monkeypatch.syspath_prepend(EXAMPLES / folder)
        return importlib.import_module(module)

    return load
