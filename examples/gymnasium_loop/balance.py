"""Plays CartPole with ever less noise, and records it. Only the line with `Record` is new."""

import gymnasium

from tickreel.gym import Record

env = Record(gymnasium.make("CartPole-v1"), "cart.reel", replace=True)
env.action_space.seed(1)
for episode in range(10):
    observation, _ = env.reset(seed=episode)
    done = False
    while not done:
        action = int(observation[2] + observation[3] > 0)  # push towards where the pole falls
        if env.np_random.random() > episode / 12:
            action = env.action_space.sample()
        observation, _, terminated, truncated, _ = env.step(action)
        done = terminated or truncated
env.close()
