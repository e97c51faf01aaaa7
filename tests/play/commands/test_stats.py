import csv
import io
import sqlite3
from contextlib import closing

import pytest

from speed_env.support.files import data_folder
from speed_play.cli import main
from speed_play.coach import progress
from speed_play.storage.database import FILE_NAME
from speed_play.storage.records import GameRecord, Records
from tests.play.coach import trials
from tests.play.coach.people import Person, long_tailed


def record(result="won", reaction_ms=600, opponent="quick-easy"):
    return GameRecord(
        "2026-01-02T03:04:05+00:00", "quick", opponent, result, 31_200, None, True, 1, 0, 1_500, reaction_ms
    )


def store(*games):
    records = Records(data_folder(), pytest.fail)
    for game in games:
        records.add(game)


def test_stats_show_results_and_progress(capsys):
    store(*[record("lost", 900)] * 5, *[record("won", 650)] * 5)
    assert main(["stats"]) == 0
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["quick", "quick-easy", "10", "5", "0:31.2", "–"] in lines
    assert ["1–5", "0%", "0.9", "s"] in lines
    assert ["6–10", "100%", "0.65", "s"] in lines
    assert ["@me:", "needs", "about", "10", "more", "games"] in lines


def test_stats_end_in_the_advice(capsys):
    records = Records(data_folder(), pytest.fail)
    for game in trials.saved_games(Person(long_tailed(800), "king-ace"), "normal", 12):
        records.add(*game)
    assert main(["stats"]) == 0
    assert capsys.readouterr().out.splitlines()[-1].startswith("King–ace plays take you")


def test_with_no_games_it_says_so_and_makes_no_file(capsys):
    assert main(["stats"]) == 0
    assert "No games yet" in capsys.readouterr().out
    assert main(["stats", "--csv"]) == 0
    assert len(capsys.readouterr().out.splitlines()) == 1
    assert list(data_folder().iterdir()) == []


def test_csv_has_a_row_for_each_game_in_a_file_or_on_standard_output(capsys, tmp_path):
    store(record("lost", None), record("won", 650))
    assert main(["stats", "--csv"]) == main(["stats", "--csv", str(tmp_path / "games.csv")]) == 0
    text = capsys.readouterr().out
    assert (tmp_path / "games.csv").read_bytes().decode() == text
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [(row["game"], row["result"], row["reaction_ms"]) for row in rows] == [
        ("1", "lost", ""),
        ("2", "won", "650"),
    ]
    assert set(rows[0]) == {"game", *GameRecord._fields} - {"key", "listed_as"}


def test_a_name_stays_text_in_a_terminal_and_a_spreadsheet(capsys):
    store(record(opponent="=1+1[red]\x1b[2J"))
    main(["stats"])
    assert r"=1+1[red]\x1b[2J" in capsys.readouterr().out
    main(["stats", "--csv"])
    assert r'''"'=1+1[red]\x1b[2J"''' in capsys.readouterr().out


def test_a_target_that_cannot_or_must_not_be_written_is_one_line(capsys, tmp_path):
    store(record())
    for target in (tmp_path / "no" / "games.csv", data_folder() / FILE_NAME):
        assert main(["stats", "--csv", str(target)]) == 2
        assert str(target) in capsys.readouterr().err
    assert Records(data_folder(), pytest.fail).games() == [record()]


def test_records_of_a_newer_version_are_an_error(capsys):
    store(record())
    with closing(sqlite3.connect(data_folder() / FILE_NAME)) as connection:
        connection.execute("PRAGMA user_version = 99")
    assert main(["stats"]) == 2
    assert "is newer than this release" in capsys.readouterr().err


@pytest.mark.parametrize("options", [[], ["--csv"], ["--profile", "Profile 1"]])
def test_corrupt_records_are_never_set_aside_without_a_word(capsys, options):
    (data_folder() / FILE_NAME).write_text("not a database " * 99)
    assert main(["stats", *options]) == 0
    assert f"{FILE_NAME}.damaged-1" in capsys.readouterr().err


def test_a_missing_table_is_an_error_and_moves_nothing(capsys):
    store(record())
    with closing(sqlite3.connect(data_folder() / FILE_NAME)) as connection:
        connection.execute("DROP TABLE replays")
    assert main(["stats"]) == 2
    assert "is left as it is: no such table: replays" in capsys.readouterr().err
    assert Records(data_folder(), pytest.fail).games() == [record()]


def test_a_trend_follows_the_last_ten_games_and_skips_those_without_a_reaction():
    games = [record("lost", 900)] * 10 + [record("won", None)] + [record("won", 600)] * 6
    assert progress.win_rate_trend(games)[9::7] == [(10, 0), (17, 0.7)]
    assert progress.reaction_trend(games)[-3:] == [(15, 900), (16, 750), (17, 600)]


def test_a_long_history_is_charted_in_few_points_up_to_the_last_game():
    trend = progress.win_rate_trend([record("lost")] * 9_000 + [record("won")] * 1_000)
    assert len(trend) <= progress.MOST_POINTS
    assert (trend[0][1], trend[-1]) == (0, (10_000, 1))
