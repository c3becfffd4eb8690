"""A user's own cast: two carts with a layered chart, and a crate that has none."""

from tickreel.chart import Cast, Chart, Layer, State, Transition

MARKUP = "<b>lit</b>"
LOADING = State("loading", [Transition("loaded", to="driving", progress=(1, None))])
DRIVING = State(
    "driving",
    [
        Transition("honk", to="driving"),
        Transition("park", to="parked", priority=1, when=["clear"], seconds=(0.5, None)),
    ],
)
PARKED = State("parked", [Transition("go", to="loading")])
DARK = State("dark", [Transition("flip", to=MARKUP)])
LIT = State(MARKUP, [Transition("flip", to="dark")])
cart = Chart(
    "cart",
    layers=[
        Layer("work", [PARKED, State("busy", states=[LOADING, DRIVING], passive=True)]),
        Layer("lamp", [DARK, LIT]),
    ],
)
horn = Chart("horn", [State("silent", passive=True)])


@cart.state("parked", "driving", "dark", MARKUP)
class Obeying:
    def update(self, now):
        for state, request in now.inputs:
            if state == now.state:
                now.request(request)


@cart.state("loading")
class Loading:
    def update(self, now):
        now.set_progress(min(1, now.seconds))
        now.request("loaded")


@cart.condition("clear")
def clear(now):
    return True


class Depot(Cast):
    def __init__(self):
        super().__init__()
        self.add("red", cart, history=16, trace=64, restore=lambda projection: None)
        self.add("blue", cart, history=200, restore=lambda projection: None)
        self.add("horn", horn)

    def draw(self, scene):
        super().draw(scene)
        scene.actor("crate", 4, 3, shape="square")

    def inspect(self, actor):
        if actor == "red" and self.hosts["red"].lifecycle == "suspended":
            raise RuntimeError("no look at a suspended cart")
        return super().inspect(actor) + (super().inspect("horn") if actor == "blue" else [])


ORDERS = {
    3: [{"actor": "red", "input": ["parked", "go"]}],
    5: [{"actor": "red", "input": ["dark", "flip"]}],
    14: [{"actor": "red", "input": ["driving", "honk"]}],
    24: [{"actor": "red", "call": "rewind", "value": 2}],
    27: [
        {"actor": "red", "call": "begin_preview"},
        {"actor": "red", "call": "preview", "value": 9},
    ],
    29: [{"actor": "red", "call": "cancel_preview"}],
    30: [{"actor": "blue", "input": ["parked", "fly"]}],
    35: [{"actor": "red", "call": "suspend"}],
}
