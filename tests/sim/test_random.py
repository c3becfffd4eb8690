import copy
import math
import random
from collections import Counter
from hashlib import blake2b
from statistics import fmean

import pytest

from tickreel.sim.random import PortableRandom, derive_random, derive_seed

SAMPLES = 10_000

# Method, arguments, mean, variance.
MOMENTS = [
    ("gauss", (), 0, 1),
    ("gauss", (3, 2), 3, 4),
    ("normalvariate", (), 0, 1),
    ("normalvariate", (-3, 0.5), -3, 0.25),
    ("lognormvariate", (0, 0.5), math.exp(0.125), math.exp(0.5) - math.exp(0.25)),
    ("expovariate", (), 1, 1),
    ("expovariate", (-4,), -1 / 4, 1 / 16),
    ("paretovariate", (9,), 9 / 8, 9 / (64 * 7)),
    ("weibullvariate", (3, 2), 1.5 * math.sqrt(math.pi), 9 * (1 - math.pi / 4)),
    ("gammavariate", (0.3, 2), 0.6, 1.2),
    ("gammavariate", (1, 2), 2, 4),
    ("gammavariate", (7.5, 2), 15, 30),
    ("betavariate", (2, 6), 1 / 4, 1 / 48),
    ("betavariate", (0.5, 1.5), 1 / 4, 1 / 16),
    ("betavariate", (1e-4, 1e-4), 1 / 2, 1 / (4 * 1.0002)),
    ("vonmisesvariate", (1, 0), math.pi, math.pi**2 / 3),
    ("vonmisesvariate", (3, 1e4), 3, 1e-4),
    ("vonmisesvariate", (3, 1e20), 3, 1e-20),
    ("binomialvariate", (1, 0.3), 0.3, 0.21),
    ("binomialvariate", (20, 0.9), 18, 1.8),
    ("binomialvariate", (1000, 0.3), 300, 210),
    ("binomialvariate", (10**12, 0.5), 5e11, 2.5e11),
    ("binomialvariate", (10**20, 3e-20), 3, 3),
]


def draws(name, *arguments):
    method = getattr(PortableRandom(1), name)
    return [method(*arguments) for _ in range(SAMPLES)]


def assert_mean(values, expected):
    mean = fmean(values)
    standard_error = math.sqrt(fmean((value - mean) ** 2 for value in values) / len(values))
    assert abs(mean - expected) <= 4 * standard_error


@pytest.mark.parametrize(("name", "arguments", "mean", "variance"), MOMENTS)
def test_mean_and_variance(name, arguments, mean, variance):
    values = draws(name, *arguments)
    assert_mean(values, mean)
    assert_mean([(value - mean) ** 2 for value in values], variance)


@pytest.mark.parametrize("kappa", [1e-5, 0.5, 4])
def test_von_mises_gathers_around_its_mean(kappa):
    grid = [step * math.tau / 100 for step in range(100)]
    density = [math.exp(kappa * math.cos(angle)) for angle in grid]
    mean_cosine = fmean(map(math.cos, grid), density)

    angles = draws("vonmisesvariate", 6, kappa)
    assert all(0 <= angle <= math.tau for angle in angles)
    assert_mean([math.cos(angle - 6) for angle in angles], mean_cosine)
    assert_mean([math.sin(angle - 6) for angle in angles], 0)


@pytest.mark.parametrize(("n", "p"), [(6, 0.4), (40, 0.45)])
def test_each_binomial_count_has_its_probability(n, p):
    counts = Counter(draws("binomialvariate", n, p))
    assert set(counts) <= set(range(n + 1))
    for successes in range(n + 1):
        expected = SAMPLES * math.comb(n, successes) * p**successes * (1 - p) ** (n - successes)
        assert abs(counts[successes] - expected) <= 4 * math.sqrt(expected) + 1


def test_certain_binomials():
    generator = PortableRandom(1)
    assert generator.binomialvariate(0, 0.5) == 0
    assert generator.binomialvariate(9, 0.0) == 0
    assert generator.binomialvariate(9, 5e-324) == 0
    assert generator.binomialvariate(9, 1.0) == 9


@pytest.mark.parametrize(
    ("name", "arguments", "error"),
    [
        ("gammavariate", (0, 1), ValueError),
        ("gammavariate", (1, -1), ValueError),
        ("betavariate", (1, 0), ValueError),
        ("binomialvariate", (-1, 0.5), ValueError),
        ("binomialvariate", (5, 1.5), ValueError),
        ("binomialvariate", (5, math.nan), ValueError),
        ("expovariate", (0,), ZeroDivisionError),
        ("paretovariate", (0,), ZeroDivisionError),
        ("weibullvariate", (1, 0), ZeroDivisionError),
        ("randrange", (0,), ValueError),
        ("randrange", (10.0,), TypeError),
        ("randrange", (0, 10.0), TypeError),
        ("randrange", (0, 10, 2.0), TypeError),
        ("randint", (1, 6.0), TypeError),
        ("randint", (6, 1), ValueError),
    ],
)
def test_bad_arguments(name, arguments, error):
    with pytest.raises(error):
        getattr(PortableRandom(1), name)(*arguments)


def test_an_empty_sample_of_nothing_is_allowed():
    assert PortableRandom(1).sample([], 0, counts=[]) == []
    assert PortableRandom(1).sample("ab", 0, counts=iter([0, 0])) == []


def test_uniform_draws_are_those_of_the_standard_generator():
    def play(generator):
        return [
            generator.random(),
            generator.randrange(1000),
            generator.randrange(5, 1000, 7),
            generator.randint(-9, 9),
            generator.choice("abcdef"),
            generator.sample(range(500), 9),
            generator.sample("abc", 4, counts=[1, 2, 3]),
        ]

    assert play(PortableRandom(7)) == play(random.Random(7))


def test_every_standard_distribution_is_replaced():
    distributions = {name for name in dir(random.Random) if name.endswith("variate")}
    assert distributions <= set(vars(PortableRandom))


def test_the_spare_gauss_draw_is_part_of_the_state():
    generator = PortableRandom(1)
    first = generator.gauss()
    assert copy.copy(generator).gauss() == generator.gauss()
    generator.gauss()
    generator.seed(1)
    assert generator.gauss() == first


def test_the_seed_encoding():
    digest = blake2b("-ff:1e:météo".encode(), digest_size=16).digest()
    assert derive_seed(-255, 30, "météo") == int.from_bytes(digest, "big")


def test_different_arguments_give_different_seeds():
    seeds = [0, 1, 7, -7, 0x11, 7 + 2**64, 10**5000]
    ticks = [0, 1, 0x11]
    streams = ["", "1", ":", "1:", "\0", "\ud800"]
    derived = [
        derive_seed(seed, tick, name) for seed in seeds for tick in ticks for name in streams
    ]
    assert len(set(derived)) == len(derived)


def test_a_derived_generator_starts_from_the_derived_seed():
    generator = derive_random(7, 3, "loot")
    assert type(generator) is PortableRandom
    assert generator.getstate() == random.Random(derive_seed(7, 3, "loot")).getstate()
