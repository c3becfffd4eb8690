"""Which Python this is, in the words that a reel's header uses."""

import os
import sys

_VERSION = ".".join(map(str, sys.version_info[:3]))
_NAME = "Python" if sys.implementation.name == "cpython" else sys.implementation.name

PYTHON = f"{_NAME} {_VERSION}"
PLATFORM = f"{sys.platform} {os.uname().machine}" if hasattr(os, "uname") else sys.platform
