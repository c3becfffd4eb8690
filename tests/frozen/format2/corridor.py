"""A Gymnasium environment."""

import gymnasium
import numpy


class Corridor(gymnasium.Env):
    action_space = gymnasium.spaces.Discrete(2)
    observation_space = gymnasium.spaces.Box(-9, 9, (1,), numpy.float32)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place = int(self.np_random.bit_generator.random_raw()) % 2
        return self.seen(), {}

    def step(self, action):
        self.place += 1 if action else -1
        return self.seen(), -0.5, self.place == 3, False, {"place": self.place}

    def seen(self):
        return numpy.array([self.place], numpy.float32)


def make_corridor():
    return Corridor()
