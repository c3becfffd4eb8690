"""Random numbers that are the same on every runtime, and the seeds of a run's streams.

Recordings depend on each algorithm here, down to the order of its draws.
"""

import random
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from operator import index
from typing import TypeVar

from tickreel.math import acos, cos, exp, floor, log, pi, pow, sqrt, tau

_Item = TypeVar("_Item")

# Outside these concentrations the von Mises sampler loses its precision, and the distribution is
# as good as uniform or normal.
_UNIFORM_KAPPA = 1e-6
_NORMAL_KAPPA = 1e6

# Up to this many expected successes, counting them one by one beats splitting the trials.
_FEW_SUCCESSES = 10.0


def derive_seed(seed: int, tick: int, stream: str = "") -> int:
    """Return the 128-bit seed of one stream on one tick.

    It is the 16-byte BLAKE2b digest, read big-endian, of the UTF-8 text `seed:tick:stream`. The
    numbers are in lower-case hexadecimal, which unlike decimal has no length limit in Python.
    """
    text = f"{seed:x}:{tick:x}:{stream}"
    digest = blake2b(text.encode("utf-8", "surrogatepass"), digest_size=16).digest()
    return int.from_bytes(digest, "big")


def derive_random(seed: int, tick: int, stream: str = "") -> "PortableRandom":
    """Return a new generator for one stream on one tick."""
    # This may run on every tick, so it skips the constructor's Python layers around the seeding.
    generator = PortableRandom.__new__(PortableRandom)
    super(random.Random, generator).seed(derive_seed(seed, tick, stream))
    generator.gauss_next = None
    return generator


class PortableRandom(random.Random):
    """A `random.Random` that never calls the C maths library for a result.

    `random`, `randrange`, `choice`, `shuffle` and the like give what `random.Random` gives for the
    same seed. The distributions have the same shapes and arguments, but not the same draws. Where
    Python versions accept different arguments, this follows the newest.
    """

    # Overriding random() or getrandbits() would change how the base class picks integers.

    def randrange(self, start: int, stop: int | None = None, step: int = 1) -> int:
        # Python 3.11 accepts whole floats, on which a replay under a later Python would crash.
        if stop is not None:
            stop = index(stop)
        return super().randrange(index(start), stop, index(step))

    def randint(self, a: int, b: int) -> int:
        return super().randrange(index(a), index(b) + 1)

    def sample(
        self, population: Sequence[_Item], k: int, *, counts: Iterable[int] | None = None
    ) -> list[_Item]:
        if counts is not None and k == 0:
            counts = list(counts)
            # Older Pythons refuse to take nothing from nothing.
            if len(counts) == len(population) and sum(counts) == 0:
                counts = None
        # The base class rounds log(3 * k, 4) up, which is safe: 3 * k is never a power of 4.
        return super().sample(population, k, counts=counts)

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        # The spare draw lives where getstate(), setstate() and seed() look after it.
        normal: float | None = self.gauss_next
        self.gauss_next: float | None = None
        if normal is None:
            normal, self.gauss_next = self._two_normals()
        return mu + normal * sigma

    def normalvariate(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        return mu + self._two_normals()[0] * sigma

    def lognormvariate(self, mu: float, sigma: float) -> float:
        return exp(self.normalvariate(mu, sigma))

    def expovariate(self, lambd: float = 1.0) -> float:
        return self._exponential() / lambd

    def paretovariate(self, alpha: float) -> float:
        return exp(self._exponential() / alpha)

    def weibullvariate(self, alpha: float, beta: float) -> float:
        return alpha * pow(self._exponential(), 1.0 / beta)

    def gammavariate(self, alpha: float, beta: float) -> float:
        _check_gamma_arguments(alpha, beta)
        if alpha < 1.0:
            return exp(self._log_gamma(alpha)) * beta
        return self._gamma(alpha) * beta

    def betavariate(self, alpha: float, beta: float) -> float:
        _check_gamma_arguments(alpha, beta)
        if alpha >= 1.0 and beta >= 1.0:
            share = self._gamma(alpha)
            return share / (share + self._gamma(beta))
        # With small shapes both gamma draws may underflow to zero, but their logarithms do not.
        log_odds = self._log_gamma(alpha) - self._log_gamma(beta)
        odds = exp(-abs(log_odds))
        return odds / (1.0 + odds) if log_odds < 0.0 else 1.0 / (1.0 + odds)

    def vonmisesvariate(self, mu: float, kappa: float) -> float:
        if kappa <= _UNIFORM_KAPPA:
            return tau * self.random()
        if kappa < _NORMAL_KAPPA:
            return (mu + self._von_mises(kappa)) % tau
        return self.normalvariate(mu, 1.0 / sqrt(kappa)) % tau

    def binomialvariate(self, n: int = 1, p: float = 0.5) -> int:
        """Return the number of successes in n trials that each succeed with probability p."""
        if not n >= 0:
            raise ValueError("n must be non-negative")
        if not 0.0 <= p <= 1.0:
            raise ValueError("p must be in the range 0.0 <= p <= 1.0")
        if n == 0 or p == 0.0:
            return 0
        if p > 0.5:
            return n - self.binomialvariate(n, 1.0 - p)
        if n * p <= _FEW_SUCCESSES:
            return self._count_successes(n, p)
        # A trial succeeds when its uniform draw is below p. The draw of a given rank has a beta
        # distribution, and settles all the trials on one side of it.
        rank = floor(n * p)
        pivot = self.betavariate(rank, n + 1 - rank)
        if pivot <= p:
            return rank + self.binomialvariate(n - rank, (p - pivot) / (1.0 - pivot))
        return self.binomialvariate(rank - 1, p / pivot)

    def _exponential(self) -> float:
        return abs(log(1.0 - self.random()))

    def _two_normals(self) -> tuple[float, float]:
        """Marsaglia's polar method."""
        while True:
            x = 2.0 * self.random() - 1.0
            y = 2.0 * self.random() - 1.0
            square = x * x + y * y
            if 0.0 < square < 1.0:
                scale = sqrt(-2.0 * log(square) / square)
                return x * scale, y * scale

    def _gamma(self, shape: float) -> float:
        """Marsaglia and Tsang's method, for a shape of at least 1."""
        center = shape - 1 / 3
        spread = 1.0 / sqrt(9.0 * center)
        while True:
            normal = self._two_normals()[0]
            root = 1.0 + spread * normal
            if root <= 0.0:
                continue
            cube = root * root * root
            square = normal * normal
            chance = 1.0 - self.random()
            # The first test is a cheap bound that spares most draws the logarithms.
            if chance < 1.0 - 0.0331 * square * square:
                return center * cube
            if log(chance) < 0.5 * square + center * (1.0 - cube + log(cube)):
                return center * cube

    def _log_gamma(self, shape: float) -> float:
        """Return the logarithm of a gamma draw of any positive shape."""
        return log(self._gamma(shape + 1.0)) - self._exponential() / shape

    def _von_mises(self, kappa: float) -> float:
        """Best and Fisher's method: rejection from a wrapped Cauchy distribution."""
        envelope = (1.0 + sqrt(1.0 + 4.0 * kappa * kappa)) / (2.0 * kappa)
        while True:
            uniform_cosine = cos(pi * self.random())
            cosine = (1.0 + envelope * uniform_cosine) / (envelope + uniform_cosine)
            distance = kappa * (envelope - cosine)
            if self.random() < distance * exp(1.0 - distance):
                angle = acos(min(max(cosine, -1.0), 1.0))
                return angle if self.random() < 0.5 else -angle

    def _count_successes(self, trials: int, chance: float) -> int:
        """Jump from one success to the next, over a geometric number of failures."""
        miss = 1.0 - chance
        # This is -log(1 - chance), corrected for the rounding in `miss`.
        rate = chance if miss == 1.0 else log(miss) / (miss - 1.0) * chance
        successes = 0
        while True:
            failures = self._exponential() / rate
            if failures >= trials:
                return successes
            trials -= floor(failures) + 1
            successes += 1


def _check_gamma_arguments(alpha: float, beta: float) -> None:
    if alpha <= 0.0 or beta <= 0.0:
        raise ValueError("gammavariate: alpha and beta must be > 0.0")
