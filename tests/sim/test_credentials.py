"""What counts as a credential, and how it is blanked."""

import json
import logging
from urllib.parse import quote

import pytest
from fake_keys import FILLER, SHAPED, SHAPELESS, VARIABLE

from tickreel.sim.crashes import MAX_TRACEBACK, crash_traceback
from tickreel.sim.credentials import BLANK, blank
from tickreel.sim.credentials.logs import logger_named
from tickreel.sim.credentials.masks import Mask
from tickreel.sim.values import decode, encode

PEM = "-----{} RSA PRIVATE" + " KEY-----"
KEYS = [
    SHAPED,
    "sk" + "-ant-api03-" + FILLER,
    "sk" + "_live_" + FILLER[:24],
    "AK" + "IA" + FILLER[:16].upper(),
    "AI" + "za" + FILLER[:35],
    "gh" + "p_" + FILLER[:36],
    "github" + "_pat_" + FILLER[:22] + "_" + FILLER[:59],
    "xox" + "b-0000-" + FILLER[:24],
    "hf" + "_" + "fake" * 8 + "xx",
    ".".join(["ey" + "J" + FILLER[:16]] * 3),
    "\n".join([PEM.format("BEGIN"), FILLER, FILLER, "fake==", PEM.format("END")]),
]


@pytest.mark.parametrize("key", KEYS, ids=range(len(KEYS)))
def test_a_well_known_shape_is_blanked_wherever_it_stands(key):
    for frame in ("{}", "401 for '{}'.", "key={}&x=1", "a%20{} b", "é{} "):
        assert blank(frame.format(key)) == frame.format(BLANK)
    assert blank(repr(f"a\n{key}")) == repr(f"a\n{BLANK}")


@pytest.mark.parametrize(
    "frame", ["Authorization: Bearer {}", "postgresql://me:{}@db/x", "/v1?key={}&a=b"]
)
def test_its_place_can_show_that_a_text_is_a_credential(frame):
    assert blank(frame.format(FILLER)) == frame.format(BLANK)


@pytest.mark.parametrize(
    "text",
    [
        '{"key": "brass-key-of-the-north-tower", "token": "a3f9c2d47e1b4a08b6d5c9e0f7a21834"}',
        "task-a3f9c2d47e1b4a08b6d5c9e0f7a21834",
        "sk-8-the-skater-of-the-northern-lake",
        "Bearer of-the-ring-and-the-seven-keys",
        "postgresql://postgres:postgres@db and https://{user}:{password}@host",
        "AAAAAKIAAAAAAAAAAAAAAAAA/AKIAAAAAAAAAAAAAAAAAAAAA",
        PEM.format("BEGIN"),
    ],
)
def test_a_games_own_texts_are_left_alone(text):
    assert blank(text) == text


@pytest.mark.parametrize("name", [VARIABLE, "PGPASSWORD", "hf_token", "APP_SECRET_2", "DB_PASS"])
def test_a_variables_value_is_blanked_in_each_spelling(name, monkeypatch):
    value = SHAPELESS + '"é\\'
    assert blank(value) == value
    monkeypatch.setenv(name, value + "\n")
    for form in (value, quote(value, safe=""), repr(value)[1:-1], json.dumps(value)[1:-1]):
        assert blank(f"<{form}>") == f"<{BLANK}>"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DOOR_KEY", "golden-key-of-the-north"),
        ("PLAYER_TOKEN", "BattleShip"),
        ("API_KEY", "x9!k"),
        ("MAX_TOKENS", "100000000"),
        ("DB_PASSWORD", "postgres"),
        ("SECRET_LEVEL", "underground_caverns_12"),
        ("API_KEY_FILE", SHAPELESS),
        ("MONKEY", SHAPELESS),
        ("KEYBOARD", SHAPELESS),
        ("TOKENIZER", SHAPELESS),
        ("APP_CREDENTIALS", __file__),
    ],
)
def test_short_and_ordinary_values_and_other_variables_are_left_alone(name, value, monkeypatch):
    monkeypatch.setenv(name, value)
    assert blank(value) == value


@pytest.mark.parametrize(
    ("name", "value"),
    [("AUTH_TOKEN", "Sunshine_2024"), ("DB_PASSWORD", "Tr0ub4d"), ("MODELKEY", SHAPELESS)],
)
def test_a_weak_credential_or_a_name_in_one_word_is_blanked(name, value, monkeypatch):
    monkeypatch.setenv(name, value)
    assert blank(value) == BLANK


def test_a_passphrase_of_words_is_blanked(monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", "four fake words here")
    assert blank("with four fake words here.") == f"with {BLANK}."


def test_a_traceback_is_blanked_before_it_is_cut():
    text = crash_traceback(OSError("." * (MAX_TRACEBACK - 28) + SHAPED + " " * 50 + "end"))
    assert text.endswith("…")
    assert BLANK in text
    assert "fake" not in text


def test_a_log_is_blanked_in_its_message_and_its_traceback(caplog):
    with caplog.at_level(logging.INFO):
        logger_named("tickreel.room.host").info("With %s", SHAPED, exc_info=OSError(SHAPED))
    assert caplog.text.count(BLANK) == 2
    assert SHAPED not in caplog.text


def test_a_mask_keeps_keys_apart_and_values_whole():
    other = SHAPED[:-1] + "1"
    # 97 is stored as the letter a, right after the key.
    config = encode({SHAPED: 97, other: [f"use {SHAPED}", SHAPED.encode(), "door key"]})
    mask = Mask(config)
    hidden = mask.hide(config)
    assert b"fake" not in hidden
    [(first, number), (_, items)] = decode(hidden).items()
    assert (number, items) == (97, [f"use {first}", first.encode(), "door key"])
    assert mask.reveal(hidden) == config
    assert Mask(hidden).hide(hidden) == hidden
