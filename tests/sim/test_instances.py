"""Programs without `snapshot`: what their state is, what it leaves out, and how they are seeded."""

import enum
import functools
import logging
import random
import threading
import types
import weakref
from collections import defaultdict, deque
from dataclasses import dataclass

import numpy
import pytest
from games import verify

import tickreel
from tickreel.reel.reader import ReelFile
from tickreel.reports.facts import field_views, summary
from tickreel.sim.values import decode, encode, load
from tickreel.sim.values.instances import InstanceEncoder


class Plain:
    def __init__(self, **attributes):
        vars(self).update(attributes)


class Agent:
    def __init__(self, world, energy):
        self.world, self.energy = world, energy


class World:
    cost = 1

    def __init__(self):
        self.agents = [Agent(self, 50) for _ in range(10)]
        self.time = 0

    def step(self):
        self.time += 1
        self.agents[3].energy -= self.cost if self.time > 4 else 1


def record(reel, program, ticks=10, **options):
    with tickreel.record(program, reel, **options) as run:
        for _ in range(ticks):
            run.step()
    return run.sim


def holding(make, **members):
    """A program whose attributes are a counter and what `make` returns."""

    def start(self):
        vars(self).update(make(), n=0)

    def step(self):
        self.n += 1

    return type("Holder", (), {"__init__": start, "step": step, **members})


def state_of(instance):
    encoder = InstanceEncoder(type(instance), "Program")
    data = encoder.encode(instance)
    assert encode(decode(data)) == data
    return load(data), encoder.left_out


def test_a_class_with_only_step_verifies_and_a_changed_rule_names_its_field(reel):
    record(reel, World)
    report = verify(reel, World, details=True)
    assert (report.verdict, report.unchecked, report.warning) == ("verified", 0, None)
    state = tickreel.open(reel, programs=[World]).state(7)
    assert state["agents"][3]["energy"] == 43
    assert state["agents"][0]["world"] is state

    changed = verify(reel, type("World", (World,), {"cost": 2}), details=True)
    assert (changed.verdict, changed.divergence.tick) == ("diverged", 5)
    assert [field.path for field in changed.divergence.fields] == ["agents[3].energy"]
    assert verify(reel, type("Renamed", (World,), {"name": "World"})).verdict == "verified"


def test_code_is_left_out_and_what_cannot_be_read_is_disclosed(reel):
    def make():
        agents = [Plain(plan=(n for n in range(3)), act=print) for _ in range(9)]
        return {"agents": agents, "lock": threading.Lock(), "kind": Plain, "module": random}

    program = holding(make)
    record(reel, program)
    report = verify(reel, program, details=True)
    assert (report.verdict, report.unchecked) == ("verified", 2)
    assert report.unchecked_paths == {"agents.*.plan": "a generator", "lock": "a lock"}
    assert "2 parts" in report.message and "2 parts unchecked" in summary(report)
    assert tickreel.open(reel, programs=[program]).state(1) == {"agents": [{}] * 9, "n": 1}
    assert "2 parts" in tickreel.compare_programs(reel, program, program).message
    shareable = verify(reel, program)
    assert shareable.unchecked == 2 and "plan" not in shareable.to_json()


@pytest.mark.parametrize(
    ("listed", "disclosed"),
    [
        ("agents.*.sprite", "agents.*.sprite"),
        ("agents[*].sprite", "agents.*.sprite"),
        ("best.sprite", "best.sprite"),
    ],
)
def test_unchecked_follows_paths_wherever_an_object_stands(listed, disclosed):
    best = Plain(hp=1, sprite=2)
    agents = [best, *(Plain(hp=1, sprite=2) for _ in range(9))]
    kind = type("Game", (Plain,), {"unchecked": ("cache", "tables.1", listed)})
    state, left_out = state_of(kind(agents=agents, best=best, cache={}, tables=[[1], [2]]))
    assert state["best"] == {"hp": 1} and "cache" not in state
    assert ("sprite" in state["agents"][5]) == (listed == "best.sprite")
    assert state["tables"] == [[1], None]
    assert {"cache", "tables.*", disclosed} <= left_out.keys()


def test_a_cached_property_that_the_caller_reads_makes_no_difference(reel):
    program = holding(dict, double=functools.cached_property(lambda self: 2 * self.n))
    with tickreel.record(program, reel) as run:
        run.step()
        assert run.sim.double == 2
        run.step()
    assert verify(reel, program).verdict == "verified"


def test_long_chains_cycles_and_shared_containers_are_whole():
    head, grid, room = None, numpy.zeros((50, 50)), {"exits": []}
    for number in range(2000):
        head = Plain(number=number, next=head, grid=grid)
    room["exits"].append({"exits": [room]})
    state, left_out = state_of(Plain(head=head, room=room, by_class={Plain: 1, Agent: 2}))
    assert left_out == {}
    numbers, link = [], state["head"]
    while link is not None:
        assert link["grid"] is state["head"]["grid"]
        numbers.append(link["number"])
        link = link["next"]
    assert numbers == list(range(2000))[::-1]
    assert state["room"]["exits"][0]["exits"][0] is state["room"]
    assert state.keys() == {"by_class", "head", "room"}
    assert state["by_class"] == {"Plain": 1, "Agent": 2}


def test_a_list_that_two_attributes_share_is_not_two_equal_lists():
    items = [1]
    encoder = InstanceEncoder(Plain, "Program")
    assert encoder.encode(Plain(a=items, b=items)) != encoder.encode(Plain(a=[1], b=[1]))


def test_a_program_that_changes_no_attribute_gets_a_warning(reel):
    program = holding(dict, step=lambda self: None)
    record(reel, program)
    assert "No attribute" in verify(reel, program).warning


def test_methods_that_a_class_has_for_its_own_ends_are_not_called(reel):
    def refuse(self, other):
        raise AssertionError(other)

    own = dict.fromkeys(["snapshot", "restore", "draw", "inspect"], refuse)
    program = holding(dict, **own, changes=lambda self: 1 / 0)
    record(reel, program, checkpoint_every=2)
    assert tickreel.open(reel, programs=[program]).state(9) == {"n": 9}


@pytest.mark.parametrize(
    ("step", "given"),
    [
        (lambda self, dt: setattr(self, "n", dt), 0.1),
        (lambda self, dt=0.5: setattr(self, "n", dt), 0.5),
        (lambda self, t: setattr(self, "n", t.number), 1),
        (lambda self, tick=None: setattr(self, "n", tick.number), 1),
    ],
)
def test_step_gets_what_it_asks_for(reel, step, given):
    assert record(reel, holding(dict, step=step), ticks=1, rate=10).n == given


def test_inputs_that_step_cannot_get_are_refused():
    with pytest.raises(tickreel.UsageError, match=r"World.step\(\) has no way to get inputs"):
        tickreel.Run(World).step(["left"])


class Dice:
    def __init__(self, seed=None):
        self.seed, self.rolls = seed, [random.random(), numpy.random.random()]

    def step(self):
        self.rolls = [*self.rolls[-8:], random.gauss(0, 1), numpy.random.normal()]


def test_a_recorded_run_draws_as_the_seeded_run_without_it_and_spares_the_caller(reel):
    def seed_all(seed):
        random.seed(seed)
        numpy.random.seed(seed)

    seed_all(7)
    plain = Dice(7)
    for _ in range(5):
        plain.step()
    seed_all(1)
    callers = [(random.gauss(0, 1), numpy.random.normal()) for _ in range(5)]

    seed_all(1)
    with tickreel.record(Dice, reel, seed=7) as run:
        for expected in callers:
            run.step()
            assert (random.gauss(0, 1), numpy.random.normal()) == expected
    assert vars(run.sim) == vars(plain)
    assert verify(reel, Dice).verdict == "verified"
    assert tickreel.Run(Dice, config={"seed": 3}, seed=7).sim.seed == 3


def test_generators_without_a_seed_get_one_from_the_run(reel):
    program = holding(lambda: {"a": random.Random(), "b": numpy.random.default_rng()})
    first = record(reel, program, seed=1)
    assert verify(reel, program).verdict == "verified"
    assert first.b.random() != tickreel.Run(program, seed=2).sim.b.random()
    assert random.Random().random() != random.Random().random()


def test_a_parameter_that_wants_a_generator_gets_no_number(reel):
    def start(self, rng: numpy.random.Generator | None = None):
        self.n = (rng or numpy.random.default_rng()).random()

    program = holding(dict, __init__=start)
    record(reel, program, seed=3)
    assert verify(reel, program).verdict == "verified"


def test_restoring_brings_the_global_generators_along(reel):
    class Restored(Dice):
        def restore(self, state):
            vars(self).update(state)

    with tickreel.Run(Restored) as run:
        for tick in range(6):
            if tick == 3:
                run.start_recording(reel)
            run.step()
    report = verify(reel, Restored)
    assert (report.verdict, report.first_tick) == ("verified", 3)


@pytest.mark.parametrize("detail", ["digests", "full"])
def test_a_credential_in_an_attribute_reaches_no_reel(reel, caplog, detail):
    key = "sk-" + "a1B2c3D4" * 5

    def step(self):
        self.n += 1
        self.headers = {"Authorization": key} if self.n > 1 else {}

    program = holding(lambda: {"api_key": "short1"}, step=step)
    with caplog.at_level(logging.WARNING):
        record(reel, program, detail=detail, checkpoint_every=2)
    assert "holds an API key" in caplog.text and key not in caplog.text
    assert verify(reel, program, details=True).unchecked_paths == {"api_key": "a credential"}
    with ReelFile(reel) as file:
        records = repr([file.record(head) for head in file.heads(file.body_offset)])
        assert file.stored_ticks() == [0]
        assert key not in records and b"short1" not in file.baseline.state


@pytest.mark.parametrize(
    "make",
    [
        lambda: random.Random(1),
        lambda: numpy.random.default_rng(1),
        lambda: numpy.random.Generator(numpy.random.Philox(1)),
        lambda: numpy.random.RandomState(1),
    ],
)
def test_a_generator_is_its_state(make):
    generator = make()
    before = encode(generator)
    copy = load(before)
    assert type(copy) is type(generator)
    assert copy.random() == generator.random()
    assert before != encode(generator) == encode(copy)


def test_values_of_pygame_and_pandas_and_subclasses_are_read():
    import pandas
    import pygame

    values = [pygame.Rect(1, 2, 3, 4), pygame.Vector2(1, 2), pygame.Color(1, 2, 3)]
    assert [(type(each), each) for each in load(encode(values))] == [(type(v), v) for v in values]
    sprite = pygame.sprite.Sprite()
    sprite.rect, sprite.image = values[0], pygame.Surface((1, 1))
    bag = type("Bag", (defaultdict,), {})(int, coins=2)
    table = pandas.DataFrame({"name": ["a"], "x": [0.5]})
    state, left_out = state_of(Plain(all=pygame.sprite.Group(sprite), bag=bag, table=table))
    assert state["all"] == {"sprites": [{"rect": values[0]}]}
    assert left_out == {"all.sprites.*.image": "a Surface"}
    assert (state["bag"], state["table"]["name"]) == ({"coins": 2}, ["a"])


@dataclass(frozen=True)
class Spot:
    x: object


@pytest.mark.parametrize("crowd", [list, deque, tuple, lambda all: dict(enumerate(all))])
def test_many_objects_at_once_give_the_bytes_of_one_after_another(crowd, monkeypatch):
    rng, root = random.Random(0), Plain()
    agents = [rng.choice([Plain, type("Other", (Plain,), {}), Plain])() for _ in range(20)]
    agents += [Agent(root, float("nan")) for _ in range(20)]
    rng.shuffle(agents)
    for agent in agents:
        agent.pet, agent.at, agent.bag, agent.act = Plain(of=rng.choice(agents)), (1, 2), [], len
    del agents[5].at
    agents[5].instead = 1
    root.agents, root.spots = crowd(agents), [Spot(rng.choice(agents).pet) for _ in range(20)]
    encoder = InstanceEncoder(Plain, "Program")
    at_once = encoder.encode(root)
    monkeypatch.setattr("tickreel.sim.values.graph.FEWEST", 1000)
    assert encoder.encode(root) == at_once


def test_a_difference_between_arrays_gives_the_count_the_largest_error_and_its_place(reel):
    def program(errors):
        def step(self):
            for at, error in errors.items():
                self.heat[at] += error

        return holding(lambda: {"heat": numpy.ones((40, 30), "f4")}, step=step)

    record(reel, program({}), ticks=1)
    report = verify(reel, program({(1, 2): 0.1, (30, 7): -0.5, (31, 0): 0.25}), details=True)
    [field] = report.to_dict()["divergence"]["fields"]
    assert (field["path"], field["recorded"], field["replayed"]) == ("heat[30][7]", 1, 0.5)
    assert field["cells"] == {"count": 3, "total": 1200, "at": [30, 7], "error": 0.5}
    assert "3 of 1,200 cells differ" in field_views(report)[0].path


def test_a_shared_object_that_comes_or_goes_is_the_only_difference(reel):
    def program(is_shared):
        def make():
            first, homes = Plain(), [Plain(), Plain()]
            return {"a": [first, first if is_shared else None], "b": homes, "c": [[*homes]]}

        return holding(make)

    record(reel, program(False), ticks=1)
    views = field_views(verify(reel, program(True), details=True))
    assert [(view.path, view.replayed) for view in views] == [
        ("a[0]", "shared Plain()"),
        ("a[1]", "<same as a[0]>"),
    ]


def test_what_belongs_to_the_process_is_disclosed_and_not_hashed(reel):
    from rich.console import Console

    def make():
        return {"out": Console(), "rng": numpy.random.mtrand._rand, "gone": weakref.proxy(Plain())}

    program = holding(make)
    with tickreel.record(program, reel) as run:
        for _ in range(3):
            numpy.random.random()
            run.step()
    report = verify(reel, program, details=True)
    assert (report.verdict, [*report.unchecked_paths]) == ("verified", ["gone", "out", "rng"])


def test_code_that_is_a_choice_or_holds_data_is_disclosed():
    root = Plain(tally=Plain(n=1))
    root.own, root.lone = types.MethodType(print, root.tally), types.MethodType(print, Plain())
    root.events = [functools.partial(print, 5)]
    root.agents = [Plain(kind=kind, act=print) for kind in (Agent, World)]
    assert state_of(root)[1] == {
        "agents.*.kind": "a choice of functions or classes",
        "events.*": "what a function holds",
        "lone": "what a function holds",
    }


Mode = enum.Enum("Mode", "SLOW FAST")


@dataclass(frozen=True)
class Settings:
    mode: Mode = Mode.SLOW
    rates: tuple = ()


class Configured:
    def __init__(self, settings: Settings | None = None, mode=Mode.SLOW, other=0, random=False):
        self.given = [settings, mode, other, random]

    def step(self):
        self.n = 1


def test_arguments_arrive_as_they_were(reel):
    config = {"settings": Settings(Mode.FAST, (1, 0.5)), "mode": Mode.FAST, "other": [(1,)]}
    assert record(reel, Configured, config=config).given == [*config.values(), False]
    assert verify(reel, Configured).verdict == "verified"


@pytest.mark.parametrize("other", [Mode.FAST, Settings(), deque(maxlen=2), {"a": [defaultdict()]}])
def test_an_argument_that_would_arrive_as_something_else_is_refused(other):
    with pytest.raises(tickreel.UsageError, match="other would not reach Configured as it is"):
        tickreel.Run(Configured, config={"other": other})


def test_an_empty_array_holds_nothing_of_the_process():
    for _ in range(5):
        numpy.full(100, 7.0)
        made = holding(lambda: {"a": numpy.empty(100), "b": numpy.empty(2, object)})
        sim = tickreel.Run(made).sim
        assert not sim.a.any() and sim.b.tolist() == [None, None]


@pytest.mark.parametrize("detail", ["digests", "full"])
@pytest.mark.parametrize("place", [lambda key: {"api_key": key}, lambda key: Plain(hf_token=key)])
def test_a_secret_under_a_telling_name_is_not_stored(reel, place, detail):
    def step(self):
        self.settings = place("9f86d081884c7d659a2feaa0c55ad015")

    program = holding(lambda: {"door": {"token": "brass"}}, step=step)
    record(reel, program, ticks=2, detail=detail)
    with ReelFile(reel) as file:
        assert file.stored_ticks() == [0]
        assert "9f86d" not in repr([file.record(head) for head in file.heads(file.body_offset)])
