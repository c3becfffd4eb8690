"""Records a Gymnasium or PettingZoo environment: `Record(env, "run.reel")`."""

from tickreel.gym.wrapper import Record

__all__ = ["Record"]
