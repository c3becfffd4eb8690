"""Short ways to write and run a script of one hook."""

import pytest
from generated_scripts import GRANTS, SeededHost

from tickreel.script import Fault, compile_script
from tickreel.sim.authored import Invalid

HOOK = "hooks.onInteract"


def op(name, *args):
    return {"op": name, "args": list(args)}


def get(*keys):
    return {"get": list(keys)}


def let(value, name="x"):
    return {"let": name, "value": value}


def emit(value):
    return {"emit": "rang", "value": value}


def source_of(*instructions):
    return {"format": 1, "hooks": {"onInteract": list(instructions)}}


def run(*instructions, host=None, reserved=0, **observations):
    script = compile_script(source_of(*instructions), GRANTS)
    return script.run("onInteract", observations, host or SeededHost(), reserved)


def value_of(expression, **observations):
    [(_, _, value, _)] = run(emit(expression), **observations)
    return value


def fault_of(*instructions, **options):
    with pytest.raises(Fault) as caught:
        run(*instructions, **options)
    return caught.value


def refusal_of(source, grants=GRANTS):
    with pytest.raises(Invalid) as caught:
        compile_script(source, grants)
    return caught.value


def nested(levels, wrap, core):
    for _ in range(levels):
        core = wrap(core)
    return core
