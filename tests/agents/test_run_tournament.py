from pathlib import Path

import pytest

from speed_agents import Bot, run_tournament
from speed_env import InputError, Rules
from tests.agents.helpers import tournament, write_bot


def test_it_gives_what_the_command_prints_and_shares_its_folder():
    write_bot(Path("class/ann/bot.py"))
    options = {"classes": Path("class"), "trusted": True, "seed": 1, "house_rules": {"wrap": False}}
    results = run_tournament(["hard", "easy"], games=4, out="out", exclude="easy", reflexes=None, **options)
    flags = ("--class", "class", "--trusted", "--seed", 1, "--house-rules", "wrap=false", "--exclude", "easy")
    assert results == tournament("hard", "easy", "--games", 4, *flags) == tournament("--resume", "out")
    assert run_tournament(resume="out", games=6, trusted=True)["games_per_pairing"] == 6


def test_rules_keep_their_rounds_and_a_presets_name_is_one_round():
    for rules, rounds in ((Rules(rounds_to_win=2), 2), ("quick", 1)):
        assert run_tournament(["hard", "easy"], games=2, rules=rules)["rules"]["rounds_to_win"] == rounds


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"players": [Bot, "hard"]}, "players takes names or paths"),
        ({"game": 2}, "did you mean 'games'"),
        ({"games": "2"}, "games must be a whole number"),
        ({"trusted": "no"}, "trusted must be true or false"),
        ({"max_memory": "2GB"}, "the memory limit, in MiB, must be"),
        ({"house_rules": "wrap=false"}, "house_rules is a dict"),
        ({"out": "a", "resume": "b"}, "either out or resume"),
        ({"out": ["a", "b"]}, "out takes names or paths"),
        ({"out": ""}, "needs a name"),
        ({"scheduler": 5}, "needs an address"),
        ({"allow_read": "nowhere"}, "there is no 'nowhere'"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(InputError, match=message):
        run_tournament(**options)
