"""Has hatch build the studio into the wheel, so that installing the wheel needs no Node."""

import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class StudioHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            script = Path(self.root, "scripts", "build_site.py")
            if subprocess.run([sys.executable, script], check=False).returncode:
                sys.exit("The studio could not be built; the reason is above.")
