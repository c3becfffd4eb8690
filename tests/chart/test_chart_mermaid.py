import re

import pytest

from tickreel.chart import Chart, Layer, State, Transition


def test_a_mermaid_export_has_layers_parents_and_the_terms_of_transitions():
    ways = [
        Transition("rest", "sit", when=["tired", "safe"], seconds=(1.5, None)),
        Transition("trip", "walk", 1, progress=(0, 0.5)),
    ]
    legs = Layer("legs", [State("up", states=[State("walk", ways)]), State("sit")], initial="sit")
    assert Chart("c", layers=[legs, Layer("eyes", [State("open")])]).to_mermaid().splitlines() == [
        "stateDiagram-v2",
        '    state "legs" as layer0 {',
        '        state "up" as s0 {',
        '            state "walk" as s1',
        "            [*] --> s1",
        "        }",
        '        state "sit" as s2',
        "        [*] --> s2",
        "        s1 --> s2: rest, if tired and safe, from 1.5 s",
        "        s1 --> s1: trip, progress 0 to 0.5",
        "    }",
        '    state "eyes" as layer1 {',
        '        state "open" as s3',
        "        [*] --> s3",
        "    }",
    ]


@pytest.mark.parametrize(
    "name",
    [
        'say "hi" {',
        "a --> b: c; [*]",
        "<b>%% #35;</b>",
        "direction LR",
        "Direction\u00a0TB",
        "line\u2028break",
        "größer 门",
    ],
)
def test_odd_names_stay_text(name):
    diagram = Chart("c", [State(name, [Transition(name, name)])]).to_mermaid()
    _, state, _, edge = diagram.splitlines()
    text = edge.removeprefix("    s0 --> s0: ")
    assert state == f'    state "{text}" as s0'
    assert re.fullmatch(r"(#\d+;|[\w ,.-])+", text)
    assert not re.search(r"direction\s", text, re.IGNORECASE)
    assert re.sub(r"#(\d+);", lambda code: chr(int(code[1])), text) == name
