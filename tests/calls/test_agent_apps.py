"""Apps that call a model, each recorded in a process of its own and replayed with no server."""

import signal
from pathlib import Path

import plain_apps
import pytest
from forks import plain_environment
from model_server import ModelServer
from plain_apps import edit, finish, notices, record, start, verified, verify, write

from tickreel.programs.apps.main_file import MainFile
from tickreel.programs.apps.program import AppProgram
from tickreel.reel.reader import ReelFile
from tickreel.replay.playback import Playback

AGENTS = Path(__file__).with_name("agents")
NO_WINDOW = {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
# The real clients take seconds to import.
MODEL = """
    import asyncio, json, os, time, urllib.request, tickreel

    def ask(prompt):
        body = json.dumps({"model": "m", "messages": [{"role": "user", "content": prompt}]})
        with urllib.request.urlopen(os.environ["OPENAI_BASE_URL"], body.encode()) as answer:
            return json.load(answer)["choices"][0]["message"]["content"]

    @tickreel.recorded
    async def think(prompt):
        await asyncio.sleep(os.urandom(1)[0] / 10_000)
        return os.urandom(4).hex()
"""


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in plain_environment():
        if name.startswith(("OPENAI_", "ANTHROPIC_")):
            monkeypatch.delenv(name)
    write(MODEL, "model.py")


def record_with_server(source, **options):
    with ModelServer() as server:
        return record(source, env=server.variables | NO_WINDOW, **options)


def rerun(server, earlier="game.reel"):
    """What it said, and the last message of each request that it paid for."""
    server.requests.clear()
    command = "-m", "tickreel", "run", "-o", "again.reel", "--answers-from", earlier, "game.py"
    done = plain_apps.python(*command, env=server.variables)
    assert done.returncode == 0, done.stderr
    return done, [each["messages"] for each in server.requests]


def test_the_town_verifies_and_a_rerun_pays_only_for_the_changed_agent():
    with ModelServer(0.003) as server:
        done = record((AGENTS / "town.py").read_text(), env=server.variables)
        assert (len(server.requests), notices(done)) == (27, [])
        edit("You forge.", "You rest.")
        done, paid = rerun(server)
    assert [chat[0]["content"] for chat in paid] == ["You rest."] * 6
    assert "21 answers were reused, and 6 paid for." in done.stderr
    Path("game.reel").unlink()
    verified("again.reel")


def test_a_kill_loses_no_answer_that_the_app_has_seen():
    write("""
        import os, random, sys, time
        from model import ask
        for day in range(6):
            print(ask(f"Day {day}: {random.random()}"), flush=True)
            if day == 3 and "HANG" in os.environ:
                time.sleep(600)
    """)
    with ModelServer(0.001) as server:
        process = start(env=server.variables | {"HANG": "1"})
        seen = [process.stdout.readline() for _ in range(4)]
        process.kill()
        assert finish(process).returncode == -signal.SIGKILL
        done, paid = rerun(server)
    assert done.stdout.startswith("".join(seen))
    assert [chat[0]["content"][:5] for chat in paid] == ["Day 4", "Day 5"]
    verified("again.reel")


def test_what_workers_print_and_read_is_recorded():
    done = record_with_server("""
        import datetime, threading, time, uuid
        from concurrent.futures import ThreadPoolExecutor
        from model import ask
        lock = threading.Lock()

        def work(who):
            began, id = time.time(), uuid.uuid4()
            for _ in range(2):
                with lock:
                    text = ask(f"{id} at {datetime.datetime.now()}")
            print(who, "heard", text, "after", time.time() - began, end="\\n" * (who % 2))

        with ThreadPoolExecutor(3) as pool:
            list(pool.map(work, range(5)))
    """)
    assert (notices(done), verified().unchecked) == ([], 0)
    program = AppProgram(MainFile.find("game.py", is_module=False))
    with ReelFile("game.reel") as reel:
        playback, transcript = Playback(reel, program), ""
        while playback.walk.upcoming is not None:
            playback.advance()
            transcript += playback.engine.sim.output
    assert transcript.count("heard") == 5
    edit("heard", "got")
    assert verify().reason == "state"
    edit(" at ", " on ")
    report = verify()
    assert (report.reason, "--answers-from" in report.message) == ("request", True)


def test_the_calls_of_threads_that_outlast_the_main_file_are_checked():
    record_with_server("""
        import threading
        from model import ask
        for who in "ab":
            threading.Thread(target=lambda: [ask("first"), ask("second")]).start()
    """)
    verified()
    edit("second", "last")
    assert verify().reason == "request"


def test_a_thread_that_the_app_leaves_behind_is_told_of():
    done = record("""
        import threading, tickreel
        ticks = 0
        def spin():
            while ticks < 3:
                pass
        (thread := threading.Thread(target=spin)).start()
        for ticks in range(4):
            tickreel.tick()
        thread.join()
    """)
    [notice] = notices(done)
    assert "works while the app goes on" in notice


GAMES = {
    "thread": """
        import threading, pygame
        from model import ask
        screen, clock, heard = pygame.display.set_mode((8, 8)), pygame.time.Clock(), []
        threading.Thread(target=lambda: [heard.append(ask("?")) for _ in range(4)]).start()
        while len(heard) < 4:
            pygame.event.get()
            print(heard)
            pygame.display.flip()
            clock.tick(200)
    """,
    "asyncio": """
        import asyncio, pygame
        from model import ask, think
        async def main():
            screen, clock, heard = pygame.display.set_mode((8, 8)), pygame.time.Clock(), []
            async def talk(who):
                heard.append(await think(who))
                heard.append(await asyncio.to_thread(ask, "?"))
            tasks = [asyncio.create_task(talk(who)) for who in range(3)]
            while len(heard) < 6:
                pygame.event.get()
                print(heard)
                pygame.display.flip()
                clock.tick(200)
                await asyncio.sleep(0)
        asyncio.run(main())
    """,
}


@pytest.mark.parametrize(
    ("game", "bot"), [("thread", False), ("asyncio", False), ("asyncio", True)]
)
def test_a_game_gets_its_answers_in_the_same_frames(game, bot):
    record_with_server(GAMES[game], bot=bot)
    assert verified().ticks > 3


def test_a_class_that_makes_its_client_on_import_needs_no_key():
    write("""
        import os, httpx, tickreel
        client = httpx.Client(
            base_url=os.environ["OPENAI_BASE_URL"],
            headers={"x-api-key": os.environ["OPENAI_API_KEY"]},
        )
        class Agent:
            def step(self):
                self.heard = client.post("chat", json={"model": "m", "messages": [{}]}).json()
        if __name__ == "__main__":
            with tickreel.record(Agent, "game.reel") as run:
                run.step()
    """)
    with ModelServer(0) as server:
        assert plain_apps.python("game.py", env=server.variables).returncode == 0
    done = plain_apps.python("-m", "tickreel", "verify", "game.reel", "--program", "game.py")
    assert done.returncode == 0, done.stdout + done.stderr
