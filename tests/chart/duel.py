"""Two actors that hit each other, with a world of their own: a cast that uses every part."""

from tickreel.chart import (
    Adapter,
    Cast,
    Chart,
    Claim,
    Event,
    Layer,
    Operator,
    Section,
    Slot,
    State,
    Transition,
)

fighter = Chart(
    "fighter",
    layers=[
        Layer(
            "arms",
            [
                State("ready", [Transition("swing", "striking")]),
                State(
                    "striking", [Transition("done", "ready", progress=(1, None))], writes=["blow"]
                ),
            ],
        ),
        Layer("skin", [State("feeling")]),
    ],
    sections={"blow": Section(discrete=True)},
    context={"hands": Slot(), "blows": Slot(0), "is_tired": Slot(False)},
    events=[Event("hit")],
)
fighter.derived("is_tired", reads=["blows"])(lambda blows: blows > 1)


@fighter.state("ready")
class Ready:
    def update(self, now):
        if "swing" in now.inputs:
            now.request("swing")


@fighter.state("striking")
class Striking:
    def enter(self, now):
        now.write("blow")

    def update(self, now):
        now.set_progress(min(1, now.seconds * 12))
        now.request("done")


@fighter.state("feeling")
class Feeling:
    def __init__(self):
        self.felt = set()

    def update(self, now):
        self.felt |= {(now.tick, each) for each in now.inputs}


class Duel(Cast):
    """A third blow breaks the sword of whoever deals it."""

    def __init__(self):
        super().__init__()
        self.dents = {"ada": 0, "ben": 0}
        self.enlist("ada", "ben")
        self.enlist("ben", "ada")

    def enlist(self, id, foe):
        def strike(work):
            if work.sequence("blow"):
                self.dents[id] += 1
                if work.context["is_tired"]:
                    raise ValueError("the sword broke")
                work.write("blows", work.context["blows"] + 1)
                work.emit("hit", ("ouch", work.tick), to=foe)

        def put_back(projection):
            self.dents[id] = projection.context["blows"]

        claims = [Claim("hands", "blow")]
        sword = Operator(
            "sword", strike, sections=["blow"], writes=["blows"], emits=["hit"], claims=claims
        )
        adapters = [Adapter("hit", lambda packet: packet.value)]
        self.add(
            id, fighter, operators=[sword], adapters=adapters, restore=put_back, history=8, trace=16
        )

    def snapshot(self):
        return {**super().snapshot(), "dents": dict(self.dents)}

    def restore(self, state):
        super().restore(state)
        self.dents = dict(state["dents"])
