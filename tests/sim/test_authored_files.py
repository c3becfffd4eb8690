"""Reading authored JSON, and fitting it to a type."""

import enum
import json
import pickle
from typing import Annotated, Literal, NamedTuple

import pytest
from authored_files import REFUSED, complaint
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import Meta, Struct

from tickreel.sim.authored import Invalid, canonical, convert, nested, read_json
from tickreel.sim.authored.json_size import JsonSize
from tickreel.sim.values.paths import format_path, json_path

VALUE = {"a": [2, 0.5, "é🙂 // ,]"], "b": {"x": None, "y": True}}
TEXT = json.dumps(VALUE, indent=2, ensure_ascii=False)
VARIANTS = {
    "text": TEXT,
    "text with a mark": "\ufeff" + TEXT,
    "a mark and CRLF": TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": TEXT.encode("utf-16"),
    "tabs and escapes": json.dumps(VALUE, indent="\t").encode(),
    "other order": '{"b":{"y":true,"x":null},"a":[2.0,5e-1,"é🙂 // ,]"]}'.encode(),
    "an exponent": TEXT.replace("2", "2e0").encode(),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_how_a_file_is_saved_makes_no_difference(name):
    assert repr(read_json(VARIANTS[name], max_bytes=1_000)) == repr(VALUE)


@pytest.mark.parametrize("name", REFUSED)
def test_a_wrong_file(name):
    data, start = REFUSED[name]
    assert complaint(data).startswith(start)


def test_what_is_just_within_the_limits():
    assert complaint(b"[" * 100 + b"]" * 100) == "accepted"
    assert complaint(json.dumps(['"' + "[" * 200, "\\", "{" * 200, *[[]] * 200])) == "accepted"
    assert read_json("-9007199254740992", max_bytes=17) == -(2**53)
    assert read_json('"é"', max_bytes=4) == "é"
    with pytest.raises(Invalid, match="larger than 3 bytes"):
        read_json('"é"', max_bytes=3)


def test_canonical_text():
    assert canonical({"b": [1, 0.5], "a": "é"}) == '{"a":"é","b":[1,0.5]}'


@pytest.mark.parametrize(
    ("path", "prefix", "whole"),
    [("b", "a", "a.b"), ("[0].b", "a", "a[0].b"), ("", "a", "a"), ("b", "", "b")],
)
def test_a_problem_within_a_larger_document(path, prefix, whole):
    assert str(nested(Invalid(path, "wrong"), prefix)) == f"{whole}: wrong"


def test_line_and_column_are_fields_that_travel():
    with pytest.raises(Invalid) as caught:
        read_json("[\n1,]", max_bytes=9)
    moved = pickle.loads(pickle.dumps(nested(caught.value, "lamp")))
    assert (moved.path, moved.line, moved.column) == ("lamp", 2, 2)


class Finish(enum.Enum):
    BRASS = "brass"
    STONE = "stone"


class Thing(Struct, tag_field="kind", forbid_unknown_fields=True, rename="camel"):
    at: tuple[float, float] = (0, 0)


class Lamp(Thing, tag="lamp"):
    active_finish: Finish = Finish.BRASS
    facing: Literal["north", "south"] | None = None


class Chest(Thing, tag="chest"):
    capacity: Annotated[int, Meta(ge=1, description="How much fits")] = 1
    items: dict[str, Annotated[list[int], Meta(max_length=1)]] = {}

    def __post_init__(self):
        if len(self.items) > 2:
            raise Invalid("items", "too full")


class World(Struct):
    objects: dict[Annotated[str, Meta(pattern=r"^[a-z]\D*$")], Lamp | Chest]


class Span(NamedTuple):
    start: int
    end: int = 0


LAMP, CHEST = {"kind": "lamp"}, {"kind": "chest"}


def test_a_fitting_value_is_converted():
    world = convert({"objects": {"a": LAMP | {"activeFinish": "stone"}}}, World)
    assert world == World({"a": Lamp(active_finish=Finish.STONE)})


@pytest.mark.parametrize(
    ("thing", "message"),
    [
        (LAMP | {"at": ["1", 2]}, ".at[0]: must be a number, not a string"),
        (LAMP | {"at": [1]}, ".at: must have 2 entries, not 1"),
        (LAMP | {"facng": 1}, '.facng: unknown field "facng"; did you mean "facing"?'),
        (CHEST | {"x": 1}, '.x: unknown field "x"; use one of "at", "capacity", "items"'),
        (LAMP | {"facing": "North"}, '.facing: unknown value "North"; did you mean "north"?'),
        (
            LAMP | {"activeFinish": "bras"},
            '.activeFinish: unknown value "bras"; did you mean "brass"?',
        ),
        ({"kind": "lamb"}, '.kind: unknown value "lamb"; did you mean "lamp"?'),
        ({}, ': the field "kind" is missing; use one of "chest", "lamp"'),
        (CHEST | {"capacity": 0}, ".capacity: must be at least 1, not 0"),
        (CHEST | {"capacity": 1.5}, ".capacity: must be a whole number, not 1.5"),
        (
            CHEST | {"items": {"a": [], "b.c": [1, 2]}},
            '.items["b.c"]: must have at most 1 entry, not 2',
        ),
        (CHEST | {"items": {"a": [], "b": [], "c": []}}, ".items: too full"),
        (None, ": must be an object, not null"),
    ],
)
def test_a_mismatch_is_named_by_its_own_key(thing, message):
    objects = {"a": LAMP, "b": CHEST, "first-wrong": thing, "fine": LAMP, "also-wrong": thing}
    with pytest.raises(Invalid) as caught:
        convert({"objects": objects}, World)
    assert str(caught.value) == f"objects.first-wrong{message}"


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ([], "must be an object, not an array"),
        ({}, 'the field "objects" is missing; add it'),
        (
            {"objects": {"a": LAMP, "B": LAMP, "c": LAMP}},
            r"objects.B: as a key, this must match the pattern ^[a-z]\D*$",
        ),
    ],
)
def test_a_mismatch_at_the_top_or_in_a_key(value, message):
    with pytest.raises(Invalid) as caught:
        convert(value, World)
    assert str(caught.value) == message


@pytest.mark.parametrize(
    ("value", "wanted", "message"),
    [
        (1, bool, "must be true or false, not 1"),
        (True, str | None, "must be a string or null, not a boolean"),
        ("a", list[int], "must be an array, not a string"),
        (2, Annotated[int, Meta(le=1)], "must be at most 1, not 2"),
        (1, Annotated[float, Meta(lt=1)], "must be less than 1, not 1"),
        (0.5, Annotated[float, Meta(gt=0.5)], "must be more than 0.5, not 0.5"),
        ("", Annotated[str, Meta(min_length=1)], "must have at least 1 character"),
        ("abc", Annotated[str, Meta(max_length=2)], "must have at most 2 characters, not 3"),
        ({"a": 1}, Annotated[dict, Meta(max_length=0)], "must have at most 0 entries, not 1"),
        ([1, 2, 3], Span, "must have 1 to 2 entries, not 3"),
        (3, Literal[1, 2], "unknown value 3; use 1 or 2"),
    ],
)
def test_each_other_form_of_msgspecs_errors_is_reworded(value, wanted, message):
    """With the tests above, this fails when a new msgspec words an error differently."""
    with pytest.raises(Invalid) as caught:
        convert(value, wanted)
    assert str(caught.value) == message


@pytest.mark.parametrize(
    ("steps", "in_json", "in_python"),
    [
        (["ghosts", 2, "pos"], "ghosts[2].pos", "ghosts[2].pos"),
        (["a", "brass-lamp"], "a.brass-lamp", "a['brass-lamp']"),
        (["a", "b c"], 'a["b c"]', "a['b c']"),
        (["a", "é"], 'a["é"]', "a.é"),
        (["k" * 200], "k" * 200, "k" * 200),
        (["k" * 201], f'["{"k" * 60}..."]', "k" * 201),
    ],
)
def test_the_paths_that_faults_store_never_change(steps, in_json, in_python):
    assert (json_path("", *steps), format_path(steps)) == (in_json, in_python)


def test_a_json_path_does_not_depend_on_pythons_unicode_tables():
    letter_since_unicode_15 = "\U00011f04"
    assert json_path("a", letter_since_unicode_15) == f'a["{letter_since_unicode_15}"]'


TEXTS = st.text('"\\[]{},: aé', max_size=6)
VALUES = st.recursive(
    st.none() | st.integers(-9, 99) | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=12,
)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(VALUES, st.sampled_from([None, 1]))
def test_values_and_depth_are_measured_exactly_without_parsing(value, indent):
    def parts(item):
        if isinstance(item, dict):
            return [*item, *item.values()]
        return item if isinstance(item, list) else []

    def count(item):
        return 1 + sum(map(count, parts(item)))

    def depth(item):
        return isinstance(item, list | dict) + max(map(depth, parts(item)), default=0)

    text = json.dumps(value, indent=indent, ensure_ascii=False)
    size = JsonSize(text, count(value))
    assert size.values == count(value)
    assert JsonSize(text, count(value) // 2).values > count(value) // 2
    assert size.first_deeper_than(depth(value)) is None
    if depth(value):
        assert text[size.first_deeper_than(depth(value) - 1)] in "[{"
