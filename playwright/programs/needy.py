import mcap  # noqa: F401 (installed here, and not in the site)
from counters import Counter


class Needy(Counter):
    pass
