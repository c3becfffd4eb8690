import pytest
import shell
from model_server import ModelServer
from running import EXAMPLES

MARKET = EXAMPLES / "llm_agents" / "market.py"


@pytest.mark.slow
def test_the_market_verifies_without_its_server_or_a_key(reel):
    with ModelServer(delay=0) as server:
        options = "--model", "tiny", "--days", 2
        done = shell.run("run", "-o", reel, MARKET, *options, env=server.variables)
    assert "Wheat closes at" in done.stdout, done.stderr
    assert [len(each["messages"]) for each in server.requests] == [2, 2, 2, 4, 4, 4]
    assert "verified" in shell.run("verify", reel, "--program", MARKET).stdout
