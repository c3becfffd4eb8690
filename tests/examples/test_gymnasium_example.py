from running import EXAMPLES, filmed, output_of

import tickreel
from tickreel.programs.environments.program import EnvironmentProgram


def test_the_loop_records_and_an_episode_is_cut_out_and_filmed(tmp_path):
    output_of(tmp_path, EXAMPLES / "gymnasium_loop" / "balance.py")
    output_of(tmp_path, "-m", "tickreel", "cut", "cart.reel", "--episode", "2", "-o", "one.reel")
    episodes = tickreel.open(tmp_path / "cart.reel").episodes()
    [one] = tickreel.open(tmp_path / "one.reel").episodes()
    assert (len(episodes), one.numbers) == (10, episodes[1].numbers)
    assert filmed(tmp_path / "one.reel", EnvironmentProgram())
