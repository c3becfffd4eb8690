"""Moves the joints of a ragdoll: they fly freely, and are then put back within their limits.

The pelvis stays above the row's position, which slides, rides and falls as a person's does. There
is only arithmetic that is the same on every runtime, so no `**` and no `sum`.
"""

import math
from collections.abc import Sequence

from tickreel.room.physics.skeletons import PELVIS, Link, Skeleton
from tickreel.room.physics.surroundings import Surroundings
from tickreel.room.state.ragdolls import Ragdoll
from tickreel.room.world.boxes import STEP, rounded

LONGEST_FALL = 3.0  # seconds after which it rests, whatever still twitches

_GRAVITY = 11.0  # less than a jump's, or so small a figure would be down in a blink
_LONGEST_STEP = 0.017
_PASSES = range(16)
_SLACK = 0.003
_TOPPLING = 3.5  # tiles a second, for each tile that a joint is above the pelvis
_TWIST = 3.0
_FLAILING = 1.6
_FASTEST = 7.0
_DRAG = 1.0  # it grows with the ragdoll's age
_FRICTION = 14.0
_STILL = 0.06  # tiles a second
_SHORTEST_FALL = 0.25
_CLIMB = 0.1  # a joint that is no deeper in something comes to lie on top
_RETREAT = (0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0.0)

Point = list[float]


def toppling(
    skeleton: Skeleton, facing: Sequence[float], away: Sequence[float], speed: float, twist: float
) -> Ragdoll:
    """Upright, as a blow gives the pelvis `speed`. Directions have length 1, and `twist` is ±1."""
    joints, speeds = [], []
    for aside, height in skeleton.standing:
        x, y = -facing[1] * aside, facing[0] * aside
        above, spin = height - skeleton.standing[PELVIS][1], _TWIST * twist
        back = speed + _TOPPLING * above if above >= 0 else -_TOPPLING / 4  # legs stay behind
        across = away[0] * back - y * spin - away[1] * twist * height + x * _FLAILING / height
        down = away[1] * back + x * spin + away[0] * twist * height + y * _FLAILING / height
        joints.append([x, y, height])
        speeds.append([across, down, 2 * _FLAILING * abs(aside)])
    return Ragdoll(joints=_rounded(joints), speeds=_rounded(speeds), age=0.0)


def woken(doll: Ragdoll) -> Ragdoll:
    return Ragdoll(joints=doll["joints"], speeds=[[0.0] * 3 for _ in doll["joints"]], age=0.0)


def flopped(
    doll: Ragdoll, skeleton: Skeleton, around: Surroundings, seconds: float, *, is_flying: bool
) -> Ragdoll:
    """After so many seconds. The limbs of one who `is_flying` fall no faster than the rest."""
    fall = _Fall(doll, skeleton, around)
    steps, age = math.ceil(seconds / _LONGEST_STEP), rounded(doll["age"] + seconds)
    for left in range(steps, 0, -1):
        fall.step(seconds / steps, 0 if is_flying else _GRAVITY, _DRAG * (1 + 4 * age * age), left)
    return {**doll, "joints": _rounded(fall.joints), "speeds": _rounded(fall.speeds), "age": age}


def is_still(doll: Ragdoll) -> bool:
    if "slide" in doll or doll["age"] < _SHORTEST_FALL:
        return False
    fastest = max(abs(share) for speed in doll["speeds"] for share in speed)
    return fastest < _STILL or doll["age"] >= LONGEST_FALL


def clearance_of(doll: Ragdoll, skeleton: Skeleton, around: Surroundings) -> list[float]:
    """It tells whether a joint has lost its support, or something has moved into it."""
    return [
        round(max(-1.0, min(z - radius - around.surface(x, y, radius), _CLIMB)), 2) + 0.0
        for (x, y, z), radius in zip(doll["joints"], skeleton.radii, strict=True)
    ]


class _Fall:
    """The joints of one ragdoll during one tick."""

    def __init__(self, doll: Ragdoll, skeleton: Skeleton, around: Surroundings) -> None:
        self.joints = [list(joint) for joint in doll["joints"]]
        self.speeds = doll["speeds"]
        self._skeleton = skeleton
        self._around = around

    def step(self, seconds: float, gravity: float, drag: float, steps_left: int) -> None:
        """Over the steps that are left, the pelvis catches up with a row that has slid."""
        starts, skeleton = self.joints, self._skeleton
        self.joints = joints = [
            [x + across * seconds, y + down * seconds, z + (up - gravity * seconds) * seconds]
            for (x, y, z), (across, down, up) in zip(starts, self.speeds, strict=True)
        ]
        pin = [share * (steps_left - 1) / steps_left for share in starts[PELVIS][:2]]
        grounded: set[int] = set()
        for number in _PASSES:
            if number % 4 == 0:
                _fit_links(joints, skeleton.gaps, may_grow=True)
            error = _fit_links(joints, skeleton.bones, may_grow=False)
            error = max(error, self._hold_pelvis(pin, grounded), self._collide(starts, grounded))
            if error < _SLACK:
                break
        self.speeds = []
        for number, (start, end) in enumerate(zip(starts, joints, strict=True)):
            kept = 1 / (1 + (drag + (_FRICTION if number in grounded else 0)) * seconds)
            speed = []
            for axis in (0, 1, 2):
                share = (end[axis] - start[axis]) * kept / seconds
                speed.append(share if abs(share) < _FASTEST else math.copysign(_FASTEST, share))
            self.speeds.append(speed)

    def _hold_pelvis(self, pin: Point, grounded: set[int]) -> float:
        pelvis, skeleton = self.joints[PELVIS], self._skeleton
        lowest = self._around.footing + skeleton.radii[PELVIS]
        if pelvis[2] <= lowest:
            grounded.add(PELVIS)
        held = [*pin, max(lowest, min(pelvis[2], 2 * skeleton.standing[PELVIS][1]))]
        self.joints[PELVIS] = held
        return max(abs(held[0] - pelvis[0]), abs(held[1] - pelvis[1]), abs(held[2] - pelvis[2]))

    def _collide(self, starts: list[Point], grounded: set[int]) -> float:
        """Gives the furthest that a joint was moved."""
        furthest, joints, surface = 0.0, self.joints, self._around.surface
        for number, radius in enumerate(self._skeleton.radii):
            x, y, z = joint = joints[number]
            if number == PELVIS or z - radius >= surface(x, y, radius):
                continue
            joints[number] = free = self._freed(joint, starts[number], radius)
            if free[2] > z:
                grounded.add(number)
            furthest = max(furthest, abs(free[0] - x), abs(free[1] - y), free[2] - z)
        return furthest

    def _freed(self, joint: Point, start: Point, radius: float) -> Point:
        """A joint slides along what it has met. What has come upon it lifts or shoves it."""
        (x, y, z), surface = joint, self._around.surface
        for across, down in ((x, y), (start[0], y), (x, start[1]), (start[0], start[1])):
            if (lowest := surface(across, down, radius) + radius) <= z + _CLIMB:
                return [across, down, max(z, lowest)]
        for share in (1.0, *_RETREAT):
            if (top := surface(x * share, y * share, radius)) <= max(STEP, z):
                return [x * share, y * share, max(z, top + radius)]
        return joint


def _fit_links(joints: list[Point], links: list[Link], *, may_grow: bool) -> float:
    """Moves both ends of each link to its length, and gives the greatest error that it found."""
    worst = 0.0
    for first, second, length in links:
        one_x, one_y, one_z = joints[first]
        other_x, other_y, other_z = joints[second]
        x, y, z = other_x - one_x, other_y - one_y, other_z - one_z
        distance = math.sqrt(x * x + y * y + z * z)
        if may_grow and distance >= length:
            continue
        if not distance:
            z = distance = _SLACK
        error = distance - length
        if not -worst <= error <= worst:
            worst = abs(error)
        share = error / distance / 2.0
        x, y, z = x * share, y * share, z * share
        joints[first] = [one_x + x, one_y + y, one_z + z]
        joints[second] = [other_x - x, other_y - y, other_z - z]
    return worst


def _rounded(points: list[Point]) -> list[Point]:
    return [[rounded(x), rounded(y), rounded(z)] for x, y, z in points]
