import pytest
from plain_apps import everything_in, notices, python, record, verified
from pygame_games import NO_DEVICES, START, inputs, played, ticks

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


# Each line is one way to use the queue. Unrecorded, pygame itself says what it should print.
QUEUE = """
    A, B, C = USEREVENT, USEREVENT + 1, USEREVENT + 2
    event = pygame.event

    def fill():
        for number, kind in enumerate([A, B, A, C]):
            event.post(event.Event(kind, number=number))

    def show(*events):
        print([getattr(each, "number", None) for each in events])

    fill(); show(*event.get([B, A])); show(*event.get())
    fill(); show(*event.get(exclude=A)); show(*event.get(pump=False))
    fill(); show(event.poll(), event.wait(), event.wait(5)); print(event.peek(A), event.peek([C]))
    event.clear(C); show(event.poll(), event.wait(1)); print(event.peek())
    fill(); event.set_blocked(A); print(event.post(event.Event(A))); show(*event.get())
    event.set_allowed(A); fill(); event.pump(); event.clear(); show(*event.get())
    for call in (lambda: event.get(A, exclude=B), lambda: event.get("A"), lambda: event.post(1)):
        try:
            call()
        except (TypeError, pygame.error) as error:
            print(type(error))
    fill(); pygame.display.quit(); pygame.display.init(); print(event.peek(A))
    pygame.quit()
    try:
        event.get()
    except pygame.error as error:
        print(error)
"""


def test_the_queue_behaves_as_pygames_own():
    recorded = played(QUEUE)
    plain = python("game.py", env=NO_DEVICES | {"PYGAME_HIDE_SUPPORT_PROMPT": "1"})
    assert recorded == plain.stdout.splitlines()
    assert recorded[:2] == ["[1, 0, 2]", "[3]"]
    assert inputs() == []


def test_inputs_are_what_a_person_did_and_the_rest_keeps_its_place():
    printed = played("""
        pygame.display.flip()
        outside(KEYDOWN, key=K_LEFT, mod=0, unicode="", scancode=KSCAN_LEFT)
        outside(WINDOWMOVED, x=5, y=6, window=None)
        outside(KEYDOWN, key=K_a, mod=KMOD_LSHIFT, unicode="A", scancode=KSCAN_Q)
        outside(TEXTINPUT, text="A", window=None)
        outside(KEYDOWN, key=K_b, mod=0, unicode="b", scancode=KSCAN_B)
        outside(KEYUP, key=233, mod=0, unicode="é", scancode=31)
        outside(MOUSEBUTTONDOWN, pos=(3, 4), button=1, touch=False)
        outside(QUIT)
        for event in pygame.event.get():
            print(pygame.event.event_name(event.type), getattr(event, "pos", ""), event.dict)
    """)
    names = "KeyDown WindowMoved KeyDown TextInput KeyDown KeyUp MouseButtonDown Quit"
    assert [line.split()[0] for line in printed] == names.split()
    assert printed[6].startswith("MouseButtonDown (3, 4)")
    assert inputs() == [
        {"event": "KEYDOWN", "key": "left"},
        {"event": "KEYDOWN", "key": "a", "mod": 1, "unicode": "A", "scancode": 20},
        {"event": "KEYDOWN", "key": "b", "typed": False},
        {"event": "KEYUP", "key": "é", "unicode": "é", "scancode": 31},
        {"event": "MOUSEBUTTONDOWN", "pos": [3, 4], "button": 1},
        {"event": "QUIT"},
    ]


@pytest.mark.parametrize("bot", [False, True])
def test_posted_events_and_timers_bring_the_games_own_objects(bot):
    printed = played(
        """
        sprite = pygame.sprite.Sprite()
        pygame.event.post(pygame.event.Event(USEREVENT, sprite=sprite, then=lambda: "posted"))
        timed = pygame.event.Event(USEREVENT + 1, sprite=sprite, then=lambda: "timed")
        pygame.time.set_timer(timed, 10, 3)
        seen = 0
        while seen < 4:
            if (event := pygame.event.wait()).type >= USEREVENT:
                seen += 1
                print(event.then(), event.sprite is sprite)
                pygame.display.flip()
        """,
        bot=bot,
    )
    assert printed == ["posted True", *["timed True"] * 3]
    assert all("USEREVENT" not in str(each) for each in inputs())


def test_objects_that_a_thread_posts_are_not_stored_and_that_is_said():
    source = """
import threading
pygame.event.get()
event = pygame.event.Event(USEREVENT, loaded={"level": "private"})
thread = threading.Thread(target=pygame.event.post, args=[event])
thread.start(); thread.join()
print(len(pygame.event.get(USEREVENT)[0].loaded))
"""
    done = record(START + source, env=NO_DEVICES)
    assert any("posted an event with objects" in line for line in notices(done))
    assert "private" not in everything_in()
    verified()


def test_a_game_that_draws_nothing_still_has_ticks():
    played("for _ in range(2500): pygame.event.get()")
    assert len(ticks()) == 3


def test_the_clipboard_of_another_program_stays_out_of_the_reel():
    source = """
pygame.scrap.put_text("own")
print(pygame.scrap.get_text())
if os.environ.get("PASTED"):
    REAL["scrap.put_text"](os.environ["PASTED"])
pygame.scrap.get_text()
pygame.display.flip()
"""
    done = record(START + source, env=NO_DEVICES | {"PASTED": "hunter2"})
    assert "own" in done.stdout
    assert ["clipboard" in line for line in notices(done)] == [True]
    assert "hunter2" not in everything_in()
    assert verified().unchecked == 1
