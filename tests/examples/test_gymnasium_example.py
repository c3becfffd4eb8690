from running import EXAMPLES, filmed, output_of

import tickreel
from tickreel.programs.environments.program import EnvironmentProgram


def test_the_loop_records_and_its_last_episode_is_cut_out_and_filmed(tmp_path):
    output_of(tmp_path, EXAMPLES / "gymnasium_loop" / "balance.py")
    output_of(tmp_path, "-m", "tickreel", "cut", "cart.reel", "--episode", "10", "-o", "last.reel")
    episodes = tickreel.open(tmp_path / "cart.reel").episodes()
    [last] = tickreel.open(tmp_path / "last.reel").episodes()
    assert (len(episodes), last.numbers) == (10, episodes[-1].numbers)
    assert filmed(tmp_path / "last.reel", EnvironmentProgram())
