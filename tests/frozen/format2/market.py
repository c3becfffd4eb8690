"""A Mesa model."""

import mesa


class Trader(mesa.Agent):
    def __init__(self, model):
        super().__init__(model)
        self.coins = 2

    def trade(self):
        other = list(self.model.agents)[self.random.getrandbits(2)]
        if self.coins > 0:
            self.coins -= 1
            other.coins += 1


class Market(mesa.Model):
    # Each Python gets another version of Mesa, and these are in only some of them.
    unchecked = (
        *("_event_generators", "_event_list", "_simulator", "agent_id_counter"),
        *("data_registry", "scenario", "time"),
    )

    def __init__(self, rng=None):
        super().__init__(rng=rng)
        for _ in range(4):
            Trader(self)

    def step(self):
        self.agents.do("trade")
