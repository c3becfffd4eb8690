"""One digest of many portable results, which every runtime must agree on.

This runs in Pyodide too, so it imports only the standard library and tickreel.
"""

from collections.abc import Callable, Iterator
from hashlib import blake2b

from tickreel import math
from tickreel.sim.random import PortableRandom, derive_random, derive_seed

ROUNDS = 1000

SPECIAL_SIZES = [
    *(0.0, 5e-324, 1e-310, 2.2250738585072014e-308, 1e-200, 1e-20, 0.5, 1.0, 2.0, 2.5, 3.0),
    *(math.nextafter(1.0, 0.0), math.nextafter(1.0, 2.0), math.pi / 2, math.pi),
    *(709.78, 709.79, 745.13, 745.14, 1023.0, 1024.0, 1074.0, 1e22, 1e200),
    *(9007199254740991.0, 1.7976931348623157e308, math.inf),
]
SPECIAL_VALUES = [math.nan, *SPECIAL_SIZES, *(-size for size in SPECIAL_SIZES)]

ONE_ARGUMENT = ["sin", "cos", "tan", "asin", "acos", "atan", "exp", "log", "log2", "log10"]
TWO_ARGUMENTS = ["atan2", "pow", "log", "hypot"]
STANDARD_ONE_ARGUMENT = ["sqrt", "degrees", "radians", "frexp", "modf", "ulp"]
STANDARD_TWO_ARGUMENTS = ["fmod", "remainder", "nextafter"]

DRAWS = [
    ("random", ()),
    ("randrange", (-5, 10**20, 3)),
    ("randint", (1, 6)),
    ("choice", ("abcdefg",)),
    ("choices", ("abc", (0.1, 0.2, 0.7))),
    ("sample", (range(100), 7)),
    ("uniform", (-1, 3)),
    ("triangular", (0, 5, 1)),
    ("gauss", (1, 2)),
    ("normalvariate", (1, 2)),
    ("lognormvariate", (0, 1)),
    ("expovariate", (3,)),
    ("paretovariate", (2.5,)),
    ("weibullvariate", (2, 1.5)),
    ("gammavariate", (0.3, 2)),
    ("gammavariate", (4.5, 2)),
    ("betavariate", (0.2, 0.7)),
    ("betavariate", (2, 5)),
    ("vonmisesvariate", (1, 0)),
    ("vonmisesvariate", (1, 4)),
    ("vonmisesvariate", (1, 1e9)),
    ("binomialvariate", (12, 0.3)),
    ("binomialvariate", (10**12, 0.8)),
]


def fingerprint() -> str:
    digest = blake2b(digest_size=16)
    for results in (_special_results(), _ordinary_results(), _random_results()):
        # repr() shows every bit of a float, except those of a NaN, which are not portable.
        digest.update(repr(list(results)).encode())
    return digest.hexdigest()


def outcome(function: Callable[..., object], *arguments: object) -> object:
    """Return the result, or the name of the error."""
    try:
        return function(*arguments)
    except (ArithmeticError, TypeError, ValueError) as error:
        return type(error).__name__


def any_float(generator: PortableRandom) -> float:
    """Return a float of any sign and size."""
    return generator.uniform(-1, 1) * math.ldexp(1.0, generator.randrange(-1074, 1024))


def _results_for(x: float, y: float) -> Iterator[object]:
    for name in ONE_ARGUMENT + STANDARD_ONE_ARGUMENT:
        yield outcome(getattr(math, name), x)
    for name in TWO_ARGUMENTS + STANDARD_TWO_ARGUMENTS:
        yield outcome(getattr(math, name), x, y)


def _special_results() -> Iterator[object]:
    for x in SPECIAL_VALUES:
        for y in SPECIAL_VALUES:
            yield from _results_for(x, y)


def _ordinary_results() -> Iterator[object]:
    generator = PortableRandom(1)
    for count in range(1, ROUNDS):
        values = [generator.uniform(-50, 50) for _ in range(10)]
        yield from _results_for(values[0], values[1])
        yield from _results_for(generator.uniform(-1, 1), generator.uniform(-1, 1))
        yield from _results_for(generator.uniform(0, 750), generator.uniform(-120, 120))
        yield from _results_for(any_float(generator), any_float(generator))
        yield from _results_for(values[2] * 1e-310, values[3] * 1e-310)
        yield math.tan(count * math.pi / 2), math.exp(generator.uniform(-746, -700))
        yield math.log(generator.getrandbits(5 * count) + 1)
        yield math.sum(values), math.fsum(values), math.prod(values)
        yield math.dist(values[:3], values[3:6])


def _random_results() -> Iterator[object]:
    for tick in range(ROUNDS // 4):
        yield derive_seed(-tick << 70, tick, "wetter ☂")
        generator = derive_random(7, tick)
        for name, arguments in DRAWS:
            yield getattr(generator, name)(*arguments)
            yield getattr(generator, name)(*arguments)
        cards = list(range(10))
        generator.shuffle(cards)
        yield cards
