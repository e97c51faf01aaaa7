import json

import numpy as np
import pytest

from speed_agents import evaluate
from speed_agents.tournament.sequential import VERDICTS, verdict_of
from tests.agents.helpers import refusal, speed, write_bot


def compare(*arguments, workers=1):
    ran = speed("compare", *arguments, "--seed", 1, "--workers", workers, "--json")
    return ran.status, json.loads(ran.out)


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("expert hard", 0, "expert is better than hard."),
        ("hard expert", 1, "hard is worse than expert."),
        ("normal hard --margin 3%", 3, "There is no difference larger than 3 points between"),
        ("normal hard --games 10", 4, "It is not clear"),
    ],
)
def test_each_verdict_has_its_words_and_its_exit_status(arguments, status, words):
    ran = speed("compare", *arguments.split(), "--seed", 1, "--workers", 1)
    assert (ran.status, ran.out.startswith(words)) == (status, True)
    assert "Reflexes 250ms,chain=150 against 250ms,chain=150" in ran.out


def test_its_games_are_those_of_evaluate_for_any_workers():
    status, result = compare("expert", "hard")
    assert result["wins"] == evaluate("expert", "hard", games=result["games"], seed=1).wins
    assert compare("expert", "hard", workers=2) == (status, result)


@pytest.mark.parametrize(
    ("players", "reflexes"),
    [
        ("hard easy", ["900ms"] * 2),
        ("hard@400ms easy", ["400ms"] * 2),
        ("hard@400ms easy@600ms", ["400ms", "600ms"]),
    ],
)
def test_reflexes_are_equal_unless_both_are_spelled_out(players, reflexes):
    _, result = compare(*players.split(), "--games", 2)
    assert [result["new_reflexes"], result["old_reflexes"]] == reflexes
    assert bool(result["warnings"]) == (reflexes[0] != reflexes[1])


def test_it_says_when_one_players_reflexes_go_to_both():
    arguments = ("easy", "--games", 2, "--workers", 1)
    assert "Both play at 400ms." in speed("compare", "hard@400ms", *arguments).err
    assert "Both play" not in speed("compare", "hard", *arguments).err


def test_a_bot_that_keeps_failing_is_an_error_and_not_a_worse_bot(tmp_path):
    write_bot(tmp_path / "bot.py", "return 1 / 0")
    assert "bot.py failed in 10 games: ZeroDivisionError" in refusal(
        "compare", "bot.py", "hard", "--workers", 1
    )


@pytest.mark.parametrize(("rate", "right"), [(0.5, "no difference"), (0.55, "better"), (0.45, "worse")])
def test_simulated_verdicts_are_wrong_once_in_twenty_at_most(rate, right):
    chances = np.array([(1 - rate) ** 2, 0, 2 * rate * (1 - rate), 0, rate**2])
    looks = np.random.default_rng(1).multinomial(100, chances, (600, 50)).cumsum(axis=1)
    verdicts = verdict_of(looks, 0.05)
    first = verdicts[np.arange(len(verdicts)), (verdicts > 0).argmax(axis=1)]
    assert 0.95 <= np.mean(first == VERDICTS.index(right)) < 1
