"""A PettingZoo environment whose agents act at once."""

import gymnasium
import pettingzoo


class Pennies(pettingzoo.ParallelEnv):
    metadata = {"name": "pennies"}
    possible_agents = ["even", "odd"]
    sides = gymnasium.spaces.Discrete(2)

    def action_space(self, agent):
        return self.sides

    observation_space = action_space

    def reset(self, seed=None, options=None):
        self.agents, self.rounds = list(self.possible_agents), 0
        return self.for_all(0), self.for_all({})

    def step(self, actions):
        self.rounds += 1
        won = 1 if actions["even"] == actions["odd"] else -1
        seen, is_over = {"even": actions["odd"], "odd": actions["even"]}, self.rounds == 3
        self.agents = [] if is_over else self.agents
        ends = self.for_all(is_over), self.for_all(False)
        return seen, {"even": won, "odd": -won}, *ends, self.for_all({})

    def for_all(self, value):
        return dict.fromkeys(self.possible_agents, value)


def make_pennies():
    return Pennies()
