import ast
import math as standard
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import pytest
from portable_numbers import (
    ONE_ARGUMENT,
    SPECIAL_VALUES,
    TWO_ARGUMENTS,
    any_float,
    fingerprint,
    outcome,
)

from tickreel import math
from tickreel.sim import random as portable_random
from tickreel.sim.random import PortableRandom

SAMPLES = 3000


def between(low, high):
    return lambda generator: generator.uniform(low, high)


def any_positive(generator):
    return abs(any_float(generator))


def near_a_quarter_turn(generator):
    return generator.randrange(10 ** generator.randrange(1, 12)) * math.pi / 2


def just_below_one(generator):
    return 1.0 - math.ldexp(generator.random(), -generator.randrange(53))


def huge_int(generator):
    return generator.getrandbits(generator.randrange(60, 5000))


ANGLES = [between(-7, 7), between(-2e4, 2e4), between(-2e6, 2e6), near_a_quarter_turn, any_float]
RATIOS = [between(-1, 1), between(0, 0.1), just_below_one, any_float]
POSITIVES = [between(0, 10), between(0.98, 1.02), just_below_one, any_positive, huge_int]
RANGES = [
    *((name, [source]) for name in ("sin", "cos", "tan") for source in ANGLES),
    *((name, [source]) for name in ("asin", "acos", "atan") for source in RATIOS),
    *((name, [source]) for name in ("log", "log2", "log10") for source in POSITIVES),
    ("atan", [between(-20, 20)]),
    ("atan2", [between(-9, 9), between(-9, 9)]),
    ("atan2", [any_float, any_float]),
    ("exp", [between(-2, 2)]),
    ("exp", [between(-750, 715)]),
    ("log", [any_positive, between(0, 10)]),
    ("pow", [between(0, 10), between(-10, 10)]),
    ("pow", [between(0.99, 1.01), between(-1e5, 1e5)]),
    ("pow", [any_positive, between(-2, 2)]),
    ("pow", [between(-10, 0), lambda generator: generator.randrange(-300, 300)]),
    ("hypot", [between(-9, 9)] * 2),
    ("hypot", [between(-9, 9)] * 5),
    ("hypot", [any_float] * 2),
    ("hypot", [between(-1e-310, 1e-310)] * 2),
]


def assert_like_standard(name, *arguments):
    """Errors, zeros, infinities and NaN must match; the platform's own error gets one more ulp."""
    actual = outcome(getattr(math, name), *arguments)
    expected = outcome(getattr(standard, name), *arguments)
    assert type(actual) is type(expected), (name, arguments)
    if isinstance(expected, float) and expected and standard.isfinite(expected):
        assert abs(actual - expected) <= 2 * standard.ulp(expected), (name, arguments)
    else:
        assert repr(actual) == repr(expected), (name, arguments)


@pytest.mark.parametrize(("name", "sources"), RANGES)
def test_results_are_within_two_ulp_of_the_standard_ones(name, sources):
    generator = PortableRandom(name)
    for _ in range(SAMPLES):
        assert_like_standard(name, *(source(generator) for source in sources))


@pytest.mark.parametrize("name", ONE_ARGUMENT)
def test_special_values(name):
    for x in SPECIAL_VALUES:
        assert_like_standard(name, x)


@pytest.mark.parametrize("name", TWO_ARGUMENTS)
def test_pairs_of_special_values(name):
    for x in SPECIAL_VALUES:
        for y in SPECIAL_VALUES:
            assert_like_standard(name, x, y)


@pytest.mark.parametrize(
    "value", [0, 1, -3, True, 10**400, -(10**400), Fraction(1, 3), Decimal("0.5"), "1", 1j, None]
)
def test_other_types_convert_or_fail_as_in_the_standard_module(value):
    for name in ONE_ARGUMENT:
        assert_like_standard(name, value)
    for name in TWO_ARGUMENTS:
        assert_like_standard(name, value, 2.0)
        assert_like_standard(name, 2.0, value)


def test_the_float_closest_to_a_multiple_of_half_pi():
    assert math.cos(math.ldexp(6381956970095103, 797)) == -4.687165924254628e-19


def test_powers_that_fit_a_float_are_exact():
    for base in range(-40, 41):
        for exponent in range(54):
            if abs(base**exponent) <= 2**53:
                assert math.pow(base, exponent) == base**exponent
    for exponent in range(-1074, 1024):
        assert math.pow(2, exponent) == math.ldexp(1.0, exponent)
    assert math.pow(16, 0.25) == 2.0
    assert math.pow(9, 1.5) == 27.0


def test_logarithms_of_whole_powers_are_exact():
    for exponent in range(-1074, 1024):
        assert math.log2(math.ldexp(1.0, exponent)) == exponent
    for exponent in range(-300, 300):
        assert math.log10(float(f"1e{exponent}")) == exponent
    assert math.log2(1 << 5000) == 5000
    assert math.log(math.e) == 1.0


def test_landmarks_are_exact():
    assert math.exp(0) == math.cos(0) == math.sin(math.pi / 2) == 1.0
    assert math.exp(1) == math.e
    assert math.acos(-1) == math.atan2(0, -1) == math.pi
    assert math.asin(1) == math.acos(0) == math.atan2(1, 0) == math.pi / 2
    assert math.atan(1) == math.atan2(3, 3) == math.pi / 4


def test_lengths():
    assert math.hypot() == 0.0
    assert math.hypot(-2) == 2.0
    assert math.hypot(3, 4) == math.dist((1, 1), [4, 5]) == 5.0
    assert math.hypot(2, 3, 6) == 7.0
    with pytest.raises(ValueError, match="same number of dimensions"):
        math.dist((1, 2), (1, 2, 3))


def test_sum_rounds_after_each_addition():
    assert math.sum([0.1] * 10) == 0.9999999999999999
    assert math.sum([1.0, -1e100], start=1e100) == 0.0


def test_sum_takes_what_the_builtin_takes():
    start = [0]
    assert math.sum([[1], [2]], start) == [0, 1, 2]
    assert start == [0]
    assert math.sum(iter([10**30, 1])) == 10**30 + 1
    assert math.sum([]) == 0
    with pytest.raises(TypeError):
        math.sum(["a"], "")


def test_the_source_has_no_power_operator():
    files = [*Path(math.__file__).parent.glob("*.py"), Path(portable_random.__file__)]
    for file in files:
        nodes = ast.walk(ast.parse(file.read_bytes()))
        assert not any(isinstance(node, ast.Pow) for node in nodes), file.name


def test_the_bits_are_frozen():
    # A new value here means that existing recordings stop verifying.
    assert fingerprint() == "921202e1d548c1686996ee825bbdab87"
