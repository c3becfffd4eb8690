"""What holds for every script, tried on seeded ones."""

from collections import Counter

import pytest
from direct_evaluator import Evaluator, Stop
from generated_scripts import GRANTS, SeededHost, damage, generate, observations, outcome

from tickreel.script import HOOKS, Fault, Grants, compile_script


def compare(seed):
    """Runs a script both ways, and returns how it ended."""
    source = generate(seed)
    script = compile_script(source, GRANTS)
    seen, host = observations(), SeededHost(seed)
    direct = Evaluator(observations(), SeededHost(seed))
    try:
        direct.block(source["hooks"]["onInteract"], "hooks.onInteract")
    except Stop as stop:
        path, ending = stop.args
        with pytest.raises(Fault) as caught:
            script.run("onInteract", seen, host)
        assert caught.value.path == path, seed
        assert ending in caught.value.problem, seed
    else:
        ending = "finished"
        assert repr(script.run("onInteract", seen, host)) == repr(direct.commands), seed
    assert repr(host.calls) == repr(direct.host.calls), seed
    assert repr(seen) == repr(observations()), seed
    return ending


@pytest.mark.slow
def test_scripts_do_what_the_manual_says_and_leave_observations_alone():
    endings = Counter(compare(seed) for seed in range(1_500))
    assert endings["finished"] > 500
    budgets = {"steps", "slots", "65,536", "8,192", "entries", "10^12"}
    assert budgets | {"zero", "numbers", "no value yet", "too many jobs"} <= endings.keys()


def test_a_damaged_script_is_refused_or_runs_and_nothing_else_escapes():
    outcomes = [outcome(damage(generate(seed), seed), seed) for seed in range(1_000)]
    refused = sum(text.startswith("[['Invalid'") for text in outcomes)
    assert 500 < refused < 950


def test_the_generator_keeps_to_other_grants():
    grants = Grants(hooks=HOOKS, writes=["Lamp"])
    for seed in range(40):
        assert compile_script(generate(seed, grants), grants).hooks == set(HOOKS)
