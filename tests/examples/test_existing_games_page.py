from manual import blocks
from running import output_of

PRELUDE = """
import warnings, tickreel
warnings.simplefilter("error", tickreel.RestoreWarning)
"""
VERIFY_THE_FOLDER_NAMED = """
import pathlib, sys
for reel in sorted(pathlib.Path(sys.argv[1]).glob("*.reel")):
    report = tickreel.verify(reel, programs=[Dice, Cannon, Raffle, Hunt])
    print(reel.stem, report.verdict)
"""


def test_the_examples_run_and_their_reels_verify_under_another_hash_seed(tmp_path):
    examples = blocks("guides/existing-game.md", "python")
    script, second = tmp_path / "page.py", tmp_path / "second"
    script.write_text("\n".join([PRELUDE, *examples, VERIFY_THE_FOLDER_NAMED]), encoding="utf-8")
    second.mkdir()

    output_of(tmp_path, script, second, PYTHONHASHSEED="1")
    printed = output_of(second, script, tmp_path, PYTHONHASHSEED="2")
    names = ["cannon", "dice", "frames", "hunt", "raffle"]
    assert printed.splitlines() == [f"{name} verified" for name in names]
