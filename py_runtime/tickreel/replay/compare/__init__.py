"""Where two runs part: two reels, or two versions of a program on one reel."""

from tickreel.replay.compare.reels import compare
from tickreel.replay.compare.versions import compare_programs
from tickreel.reports.comparison import Comparison

__all__ = ["Comparison", "compare", "compare_programs"]
