"""What a player can do, and what they are told."""

import json
import socket

import pytest
from hosts import eventually, state_of, stored_state
from websockets.exceptions import InvalidStatus

from tickreel.room.host.access import Origins
from tickreel.room.host.messages import REFUSED, REPLACED


def test_a_sample_is_hosted_on_loopback_alone(start):
    host = start(world=["garden"])
    ada = host.join()
    frame = ada.hear("frame", whole=True)
    for layer in frame["place"]["layers"]:
        assert json.loads(host.get(f"film/{layer}").content)
    assert host.get("film/absent").status_code == 404
    assert host.get("studio/").status_code == 200
    for path in ("room/owner.key", "studio/%2e%2e/%2e%2e/version.py", "%2e%2e/version.py"):
        assert host.get(path).status_code == 404
    with socket.socket() as beside:  # a host on all addresses would have this one too
        beside.bind(("127.0.0.2", host.port))

    [start_x] = [pose[3] for pose in frame["poses"] if pose[1] == ada.traveler]
    ada.send("move", dx=1, dy=0)
    eventually(
        lambda: any(
            pose[1] == ada.traveler and pose[3] > start_x
            for pose in ada.hear("frame").get("poses", [])
        )
    )


def test_an_action_that_is_sent_again_has_no_second_effect(start, folder):
    host = start()
    ada = host.join()
    for _ in range(2):
        ada.send("interact", seq=1, target="bell")
    assert [ada.hear("ack")["accepted"] for _ in range(2)] == [True, False]
    for restarts in (False, True):
        if restarts:
            host.kill()
            host = start()
        ada = host.join(token=ada.token)
        ada.send("interact", seq=1, target="bell")
        assert "handled already" in ada.hear("ack", seq=1)["text"]
    ada.touch("bell")
    host.kill()
    assert state_of("bell", stored_state(folder))["rung"] == 2


def test_a_players_traffic_holds_no_private_state(start, folder):
    host = start()
    ada = host.join()
    ada.act("withdraw", chest="chest", item="deed")
    ben = host.join("Ben")
    ada.touch("gem")
    ada.act("deposit", chest="chest", item="deed")  # which makes the chest hers
    ben.touch("well")
    ben.touch("bell")
    for kind, fields in (("interact", {"target": "chest"}), ("equip", {"item": "gem"})):
        assert not ben.act(kind, **fields)["accepted"]
    ben.sees("Answered 1")
    ada.touch("stairs")
    ada.knows("hud", place="cellar")
    host.stop()
    ada.closing(), ben.closing()

    traffic = json.dumps(ben.heard)
    state = repr(stored_state(folder))
    for secret in ("private state", "private answer", "deed"):
        assert secret in state and secret not in traffic
    for secret in ("private", "cellar", ada.token, host.key):
        assert secret not in traffic
    assert all(hud["satchel"] == [] for hud in ben.all("hud"))
    assert [ack["seq"] for ack in ben.all("ack")] == [1, 2, 3, 4]
    own = json.dumps(ada.heard)
    assert "deed" in own and "cellar" in own and "private" not in own


def test_nobody_can_claim_a_traveler(start):
    host = start()
    ada, ben = host.join(), host.join("Ben")
    ada.touch("gem")
    signature = ben.token.rpartition(".")[2]
    for forged in (ada.traveler, f"{ada.traveler}.", f"{ada.traveler}.{signature}", "é." * 9):
        impostor = host.join("Ada", forged)
        assert impostor.traveler not in (ada.traveler, ben.traveler)
        assert impostor.knows("hud")["satchel"] == []
    ben.send("stow", seq=9, traveler=ada.traveler)
    assert ben.closing() == REFUSED
    stranger = host.connect()
    stranger.send("hello", traveler=ada.traveler)
    assert stranger.closing() == REFUSED
    assert ada.act("equip", item="gem")["accepted"]

    elsewhere = start("--data", "another-room")
    abroad = elsewhere.join(token=ada.token)
    assert abroad.traveler != ada.traveler
    back = host.connect().join(token=abroad.token, earlier_tokens=["stale", ada.token])
    assert back.traveler == ada.traveler


def test_a_second_tab_replaces_the_first(start):
    host = start()
    first = host.join()
    first.touch("gem")
    second = host.join(token=first.token)
    assert first.closing() == REPLACED
    assert (second.traveler, second.seq) == (first.traveler, 1)
    assert second.act("equip", item="gem")["accepted"]
    assert host.room()["players"] == ["Ada"]
    second.close()
    eventually(lambda: host.room()["players"] == [])


def test_only_the_hosts_own_pages_and_named_origins_connect(start):
    host = start()
    host.join(origin=host.url)
    rebound = f"evil.example:{host.port}"
    for origin, address in (("http://evil.example", None), (f"http://{rebound}", rebound)):
        with pytest.raises(InvalidStatus, match="403"):
            host.connect(origin=origin, address=address)
    assert host.api.get("room", headers={"Origin": host.url}).status_code == 200
    assert host.api.get("room", headers={"Origin": "http://evil.example"}).status_code == 403


@pytest.mark.parametrize(
    ("origin", "address", "is_admitted"),
    [
        (None, "anything", True),
        ("http://localhost:8030", "localhost:8030", True),
        ("http://[::1]:8030", "[::1]:8030", True),
        ("http://192.0.2.7:8030", "192.0.2.7:8030", True),
        ("https://room.example.org", "127.0.0.1:8030", True),
        ("http://room.example.org", "127.0.0.1:8030", False),
        ("https://room.example.org.evil.example", "127.0.0.1:8030", False),
        ("http://localhost:9000", "localhost:8030", False),
        ("null", "localhost:8030", False),
        ("http://[", "localhost:8030", False),
        ("", "", False),
    ],
)
def test_origins(origin, address, is_admitted):
    assert Origins(["HTTPS://Room.example.org:443/"]).admit(origin, address) == is_admitted
