"""The restricted JSON language. docs/room/scripts.md defines it."""

from tickreel.script.compiler import Script, compile_script
from tickreel.script.fault import Fault
from tickreel.script.grants import HOOKS, Grants
from tickreel.script.invocation import Command, ScriptHost

__all__ = ["HOOKS", "Command", "Fault", "Grants", "Script", "ScriptHost", "compile_script"]
