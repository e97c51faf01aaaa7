import json

import pytest

from speed_agents import evaluate
from tests.agents.helpers import refusal, speed, write_bot


def handicap(*arguments, status=0):
    ran = speed("handicap", *arguments, "--seed", 1, "--workers", 1, "--json")
    assert ran.status == status, ran.err
    return json.loads(ran.out)


@pytest.mark.parametrize(
    ("player", "own_ms"), [("hard", 250), ("quick-easy", 1_500), ("hard@300ms,jitter=0", 300)]
)
def test_a_player_breaks_even_with_itself_at_its_own_speed(player, own_ms):
    low, high = handicap(player, player, "--games", 2_000)["interval"]
    assert 0.9 * own_ms < low < own_ms < high < 1.1 * own_ms


def test_skill_buys_time_and_the_reflexes_found_give_an_even_match():
    found = handicap("champion", "hard", "--games", 1_000)
    assert found["interval"][0] > 250
    assert found["handicap_ms"] == pytest.approx(found["reaction_ms"] - 250)
    assert evaluate(f"champion@{found['a_reflexes']}", "hard", games=4_000, seed=2).win_rate == pytest.approx(
        0.5, abs=0.03
    )


def test_a_player_with_reflexes_of_its_own_keeps_their_shape():
    found = handicap("hard@400ms", "hard", "--games", 400)
    assert "chain" not in found["a_reflexes"]
    assert 150 < found["reaction_ms"] < 250


def test_the_text_gives_the_interval_both_reflexes_the_games_and_the_seed():
    found = handicap("easy", "hard", "--games", 400)
    shown = speed("handicap", "easy", "hard", "--games", 400, "--seed", 1, "--workers", 1).out
    low, high = found["interval"]
    assert f"hard (250ms,chain=150) at {found['reaction_ms']} ms (95% interval {low} to {high})" in shown
    assert found["a_reflexes"] in shown
    assert f"{found['games']:,} rounds in all, classic rules, seed 1" in shown


def test_a_player_that_loses_at_any_speed_has_no_break_even():
    found = handicap("easy", "champion@10ms", "--games", 2_000, status=1)
    assert (found["reaction_ms"], found["probes"][0]["a_reflexes"]) == (None, "10ms")


def test_a_bot_that_keeps_failing_stops_the_search(tmp_path):
    write_bot(tmp_path / "bot.py", "return 1 / 0")
    assert "bot.py failed in 10 games: ZeroDivisionError" in refusal(
        "handicap", "bot.py", "hard", "--workers", 1
    )


def test_too_few_games_are_refused():
    assert "at least 100 games" in refusal("handicap", "easy", "hard", "--games", 50)
