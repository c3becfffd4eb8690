"""Mesa's own example models, recorded as they are."""

import pytest
from games import verify

import tickreel

SMALL = {"width": 8, "height": 8}
# A model's config, and a rule of its agents with how to change it.
MODELS = {
    "Schelling": (SMALL, "SchellingAgent", lambda agent: setattr(agent, "homophily", 0.9)),
    "WolfSheep": (SMALL, "Sheep", lambda agent: setattr(agent, "energy", agent.energy + 1)),
    "BoltzmannWealth": ({"n": 20}, "MoneyAgent", lambda agent: agent.move()),
    "BoidFlockers": ({"population_size": 12}, "Boid", lambda agent: setattr(agent, "speed", 2)),
}


def record(reel, name, ticks):
    from mesa import examples

    model = getattr(examples, name)
    with tickreel.record(model, reel, config=MODELS[name][0], seed=5) as run:
        for _ in range(ticks):
            run.step()
    return model, run.sim


@pytest.mark.parametrize("name", MODELS)
def test_a_model_verifies_whole_and_a_changed_rule_is_caught_on_its_tick(reel, name, monkeypatch):
    model, live = record(reel, name, 6)
    report = verify(reel, model, details=True)
    assert (report.verdict, report.unchecked_paths) == ("verified", None)

    _, agents, change = MODELS[name]
    [kind] = [kind for kind in live.agent_types if kind.__name__ == agents]
    step = kind.step
    monkeypatch.setattr(kind, "step", lambda me: (me.model.steps == 3 and change(me), step(me)))
    report = verify(reel, model, details=True)
    assert (report.verdict, report.divergence.tick) == ("diverged", 3)
    assert report.divergence.fields[0].path.startswith(("agents[", "agent_angles"))


def test_a_recorded_model_is_the_model_under_its_simulator(reel):
    from mesa.experimental.devs import ABMSimulator

    model, live = record(reel, "WolfSheep", 40)
    plain = model(**SMALL, seed=5, simulator=ABMSimulator())
    plain.simulator.run_for(40)
    assert live.datacollector.model_vars == plain.datacollector.model_vars
    assert tickreel.Run(model, config={"simulator": ABMSimulator()}).sim.simulator.time == 0


def test_the_collected_history_is_hashed_as_it_comes_and_not_again(reel):
    model, live = record(reel, "BoltzmannWealth", 100)
    with tickreel.open(reel, programs=[model]) as replay:
        early, late = replay.state(5), replay.state(100)
    assert late["datacollector"]["latest"]["Gini"] == live.datacollector.model_vars["Gini"][-1]
    assert len(repr(late)) < 1.2 * len(repr(early))


@pytest.mark.parametrize("name", ["WolfSheep", "Schelling", "BoidFlockers"])
def test_going_back_starts_from_a_copy_of_the_model(reel, name, monkeypatch):
    model, _ = record(reel, name, 40)
    with tickreel.open(reel, programs=[model]) as replay:
        replay.state(40)
        monkeypatch.setattr(model, "__init__", None)
        assert replay.state(39)["steps"] == 39


def test_a_rewired_space_is_another_state(reel, monkeypatch):
    model, _ = record(reel, "BoltzmannWealth", 1)
    step = model.step

    def rewiring(me):
        step(me)
        me.grid[0, 0].disconnect(me.grid[0, 1])

    monkeypatch.setattr(model, "step", rewiring)
    [field] = verify(reel, model, details=True).divergence.fields
    assert field.path == "grid.connections"
