"""The records file: nothing that a kill, a second window or a bad disk does may lose what it holds."""

import contextlib
import sqlite3
import subprocess
import sys
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from speed_env.support.files import data_folder
from speed_play.storage import database, schema
from speed_play.storage.database import FILE_NAME, FORMAT
from speed_play.storage.deals import daily_seed
from speed_play.storage.records import GameRecord, Records, standings
from speed_play.storage.saved_games import Chance, SavedGame, chances_of
from speed_play.storage.settings import Settings
from tests import SAMPLES
from tests.play.window import decks

WIN = GameRecord("2026-01-01T12:00:00+00:00", "quick", "quick-easy", "won", 31_400, 31_400, True)
SAMPLE = SAMPLES / "records-v1.sql"


@pytest.fixture
def path():
    return data_folder() / FILE_NAME


def opened(notices=None):
    return Records(data_folder(), (notices if notices is not None else []).append)


def run_sql(path, script):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def test_a_file_of_schema_version_1_is_read_and_added_to(launch, path):
    run_sql(path, SAMPLE.read_text())
    game = launch(decks.SURE_WIN)
    assert (game.app.settings.rules, game.app.opponent.source, game.app.settings.four_colour) == (
        "classic",
        "hard",
        True,
    )
    game.click("Records")
    assert game.says("Easy 2 1 0:31.4")
    assert game.says("0:24.9 Fastest round")
    assert game.says("Hard 1 0 –")
    game.app.records.add(WIN)
    assert (len(opened().games()), game.app.notices.waiting) == (4, [])


def test_two_windows_at_once_keep_each_others_games_and_settings():
    notices = []

    def window(setting):
        records = opened(notices)
        records.remember({setting: True})
        for _ in range(10):
            records.add(WIN)

    threads = [threading.Thread(target=window, args=[name]) for name in ("four_colour", "same_rank")]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (len(opened().games()), notices) == (20, [])
    assert opened().settings() == Settings(four_colour=True, same_rank=True)


def test_a_kill_in_the_middle_of_a_write_loses_nothing(path):
    opened().add(WIN)
    writer = """
import sys, pathlib
from speed_play.storage.database import Database
def half_done(connection):
    connection.execute("PRAGMA cache_size = 1")  # So that the changes reach the file before the commit.
    connection.execute("DELETE FROM games")
    connection.executemany("INSERT INTO settings VALUES (?, ?)", [(str(n), "x" * 999) for n in range(999)])
    print(flush=True)
    sys.stdin.read()
Database(pathlib.Path(sys.argv[1]), print).write(half_done)
"""
    before = path.read_bytes()
    with subprocess.Popen(
        [sys.executable, "-c", writer, path.parent], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.kill()
    assert path.read_bytes() != before
    notices = []
    assert (opened(notices).games(), notices) == ([WIN], [])


def cut_short(path):
    path.write_bytes(path.read_bytes()[:5_000])


DAMAGE = [
    lambda path: path.write_bytes(b"not a database " * 99),
    cut_short,
    lambda path: run_sql(path, "PRAGMA ignore_check_constraints = ON; UPDATE games SET result = 'w0n'"),
]


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_set_aside_and_never_overwritten(path, damage):
    for number in (1, 2):
        opened().add(WIN)
        damage(path)
        damaged, notices = path.read_bytes(), []
        records = opened(notices)
        assert records.games() == []
        aside = path.with_name(f"{FILE_NAME}.damaged-{number}")
        assert aside.read_bytes() == damaged
        assert [str(aside) in notice for notice in notices] == [True]
    assert len(list(path.parent.glob("*damaged*"))) == 2


def assert_left_in_place(path, cause):
    before, notices = path.read_bytes(), []
    records = opened(notices)
    records.games()
    records.add(WIN)
    assert f"{path} is left as it is: " in notices[0]
    assert cause in notices[0]
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("DROP TABLE games", "no such table: games"),
        ("ALTER TABLE games RENAME margin TO lead", "no such column: margin"),
        ("PRAGMA user_version = 0", "may be another program's"),
    ],
)
def test_a_sound_file_that_our_statements_do_not_fit_is_left_in_place(path, change, cause):
    opened().add(WIN)
    run_sql(path, change)
    assert_left_in_place(path, cause)


def test_a_slip_in_our_own_sql_leaves_the_records_in_place(path, monkeypatch):
    run_sql(path, SAMPLE.read_text())
    with monkeypatch.context() as patch:
        patch.setattr(schema, "_VERSION_1_TO_2", ["DELETE FROM games", "ALTER TABEL games"])
        assert_left_in_place(path, "syntax error")
    assert len(opened().games()) == 3


def test_an_upgrade_that_would_fail_sqlites_check_is_not_taken_for_damage(path, monkeypatch):
    run_sql(path, SAMPLE.read_text())
    slip = ["PRAGMA ignore_check_constraints = ON", "UPDATE games SET result = 'w0n'"]
    slip += ["PRAGMA ignore_check_constraints = OFF"]
    monkeypatch.setattr(schema, "_VERSION_1_TO_2", [*schema._VERSION_1_TO_2, *slip])
    assert (len(opened().games()), list(path.parent.iterdir())) == (3, [path])


def test_a_locked_file_is_left_in_place(path, monkeypatch):
    monkeypatch.setattr(database, "BUSY_TIMEOUT_S", 0)
    opened().add(WIN)
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        notices = []
        assert opened(notices).games() == []
    assert ("is locked" in notices[0], opened().games()) == (True, [WIN])


def test_a_file_of_a_newer_version_is_left_alone_and_the_game_plays(launch, path):
    run_sql(path, f"CREATE TABLE future (x); PRAGMA user_version = {FORMAT.version + 1}")
    before = path.read_bytes()
    game = launch(decks.SURE_WIN, rules="quick")
    assert game.says("is newer than this release")
    game.run_out_the_stock()
    assert game.says("You win!")
    game.close()
    assert path.read_bytes() == before
    assert not list(path.parent.glob("*damaged*"))


@pytest.mark.parametrize("pragma", ["query_only = ON", "max_page_count = 1"], ids=["read-only", "full"])
def test_a_read_only_or_full_disk_gives_one_notice_and_the_game_is_saved_once_it_can_be(monkeypatch, pragma):
    opened().add(WIN)
    connect, notices = sqlite3.connect, []
    long_win = WIN._replace(opponent="x" * 9_000)

    def connect_to_a_bad_disk(*args, **options):
        connection = connect(*args, **options)
        connection.execute(f"PRAGMA {pragma}")
        return connection

    records = opened(notices)
    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", connect_to_a_bad_disk)
        records.add(long_win)
        records.save()
        assert records.games() == [WIN, long_win]
    assert ["not being saved" in notice for notice in notices] == [True]
    records.save()
    assert opened().games() == [WIN, long_win]


def test_a_data_folder_that_cannot_be_made_gives_a_notice_and_a_game_that_plays(
    launch, monkeypatch, tmp_path
):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SPEED_DATA_DIR", str(tmp_path / "file" / "data"))
    game = launch(decks.SURE_WIN, rules="quick")
    assert game.says("not being saved")
    game.run_out_the_stock()
    game.press("escape")
    game.click("Records")
    assert game.says("1 Played 1 Won")


def test_a_file_that_another_program_keeps_locked_does_not_hold_up_every_frame(launch, path, monkeypatch):
    monkeypatch.setattr(database, "BUSY_TIMEOUT_S", 0)
    game, attempts, connect = launch(decks.ONE_EACH, rules="quick"), [], sqlite3.connect
    with contextlib.closing(connect(path, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        monkeypatch.setattr(
            sqlite3, "connect", lambda *args, **kw: attempts.append(1) or connect(*args, **kw)
        )
        game.press("m")
        game.wait(1_000)
    assert len(attempts) == 1
    game.close()
    assert opened().settings().sound is False


def test_stored_settings_that_make_no_sense_fall_back_one_by_one(path):
    opened().add(WIN)
    stored = {"rules": '"poker"', "sound": 0, "reaction_ms": -5, "wrap": "{", "new": 1, "highlights": "false"}
    run_sql(path, f"INSERT INTO settings VALUES {', '.join(map(repr, stored.items()))}")
    assert dict(opened().settings()) == dict(Settings(highlights=False))


@given(
    st.sampled_from([*Settings.model_fields, "new"]),
    st.from_type(int | float | bool | str | list[int] | None),
)
def test_any_stored_value_is_taken_whole_or_not_at_all(name, value):
    settings = Settings.from_stored({name: value})
    changed = {key: each for key, each in settings if each != getattr(Settings(), key)}
    assert repr(changed) in ("{}", repr({name: value}))
    assert settings.house_rules().rounds_to_win >= 1


@pytest.mark.parametrize(
    "row",
    [
        '[0,true,"flip",0,false,true]',
        '["5",true,"flip",0,false,true]',
        '[5,1,"flip",0,false,true]',
        '[5,true,"flop",0,false,true]',
        '[5,true,"flip",2,false,true]',
        '[5,true,"flip",true,false,true]',
        '[5,true,"flip"]',
        "[" * 9_999,
    ],
    ids=lambda row: row[:32],
)
def test_a_game_with_a_damaged_timing_is_left_out_and_the_others_count(row):
    good = SavedGame("", "quick", "easy", "won", None, "", "[]", '[[5,true,"flip",null,false,true]]')
    games = [good, good._replace(chances=f"[{row}]"), good._replace(chances=None)]
    assert chances_of(games) == [[Chance(5, True, "flip", None, False, True)]]


def test_a_file_of_schema_version_2_is_read_whole(launch, path):
    run_sql(path, (SAMPLES / "records-v2.sql").read_text())
    game = launch()
    games = game.app.records.games()
    assert [(each.opponent, each.practice, each.daily) for each in games] == [
        ("ladder-sloth", "", None),
        ("quick-normal", "", "2026-12-26"),
        ("quick-easy", "mashing", None),
    ]
    assert [each.key for each in game.app.records.saved_games()] == [each.key for each in games]
    assert game.says("Ann")
    for name in ("Records", "Show: Games", "Game 1", "Figures"):
        game.click(name)
    assert game.says(f"{games[-1].wrong_presses} of {games[-1].presses} presses did not fit")


def test_the_deals_of_version_2_count_as_seen_and_its_hold_limit_blocks_no_best_time(launch, path):
    settings = """INSERT OR REPLACE INTO settings
        VALUES ('hold_limit_ms', '10000'), ('daily_begun', '"2026-12-27"'), ('rules', '"quick"')"""
    run_sql(path, (SAMPLES / "records-v2.sql").read_text() + settings)
    seeds = (174924979977798, daily_seed("2026-12-26"), daily_seed("2026-12-27"), 7)
    assert list(map(opened().has_seen, seeds)) == [True, True, True, False]
    game = launch(decks.SURE_WIN, opponent="quick-easy")
    game.run_out_the_stock()
    assert game.says("A new best time")


def test_version_2s_games_against_the_champion_at_ones_own_speed_become_one_row(path):
    spellings = [f"champion-2@{ms}ms,chain=560,jitter=0.291,spread=lognormal" for ms in (790, 803)]
    changes = [f"UPDATE games SET opponent = '{each}' WHERE id = {n}" for n, each in enumerate(spellings, 1)]
    changes.append("UPDATE games SET opponent = 'champion-2@800ms', practice = '' WHERE id = 3")
    run_sql(path, (SAMPLES / "records-v2.sql").read_text() + ";".join(changes))
    games = opened().games()
    rows = {contest.opponent: (each.played, each.best_ms) for contest, each in standings(games).items()}
    assert rows == {"champion-2@me": (2, 27_750), "champion-2@800ms": (1, None)}
    assert [game.opponent for game in games[:2]] == spellings


@pytest.mark.parametrize(
    ("old", "new", "same_rank", "counts"),
    [
        ('"same_rank":false', '"same_rank":true', True, True),
        ('"hold_limit_ms":5000', '"hold_limit_ms":30000', False, True),
        ('"wrap":true,"same_rank":false', '"wrap":false,"same_rank":true', True, False),
        ('"wrap":true', '"wrap":true', False, False),
    ],
)
def test_version_2s_games_are_filed_by_the_rules_in_their_replays(path, old, new, same_rank, counts):
    script = (SAMPLES / "records-v2.sql").read_text().replace(old, new)
    run_sql(path, script + "UPDATE games SET is_standard = 0")
    won, _, mashed = opened().games()
    assert (won.same_rank, won.is_standard, mashed.is_standard) == (same_rank, counts, False)


def test_a_speed_that_was_typed_in_version_2_keeps_its_own_row(path):
    typed = "champion-2@1500ms,chain=900,jitter=0.1"
    run_sql(path, (SAMPLES / "records-v2.sql").read_text() + f"UPDATE games SET opponent = '{typed}'")
    assert [contest.opponent for contest in standings(opened().games())] == [typed]


def test_a_file_of_schema_version_3_is_read_whole(launch, path):
    run_sql(path, (SAMPLES / "records-v3.sql").read_text("utf-8"))
    game = launch()
    assert (game.app.prize("card_back").name, game.app.records.has_seen(7)) == ("blue", True)
    game.click("Records")
    assert game.says("Champion 2 at your speed 1")
    game.press("end")
    assert game.says("Quick, same rank")
    for name in ("Show: Games", "Game 1", "Figures"):
        game.click(name)
    assert game.says("Ann beat Zoë")
