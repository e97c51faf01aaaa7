import json
from pathlib import Path

import pytest

from speed_env import Replay
from tests.agents.helpers import ANY_CARD, by_name, refusal, speed, tournament, write_bot

SEED = 4

GAVE_UP = "it failed in 3 games"


def shaky_results(folder, failure, *options):
    """Its choices hang on its notes and its rng. With this seed it fails in two games, each in mid-game."""
    choose = f"""
        self.asked += 1
        if self.fails and self.asked == 8:
            {failure}
        return view.moves[(self.asked + self.rng.randrange(5)) % len(view.moves)]
    """
    write_bot(folder / "bot.py", choose, init="self.asked, self.fails = 0, self.rng.random() < 0.05")
    return tournament(
        folder / "bot.py", "hard", "--reflexes", "hard", "--games", 40, "--seed", SEED, *options
    )


def play_of(results):
    counts = [[player[key] for key in ("wins", "races_lost", "reaction_ms")] for player in results["players"]]
    return counts, results["pairings"][0]["pair_scores"], [failure["game"] for failure in results["failures"]]


@pytest.fixture(scope="module")
def raising(tmp_path_factory):
    folder = tmp_path_factory.mktemp("raising")
    return folder, shaky_results(folder, "raise KeyError('oops')", "--out", folder / "out")


def test_a_bot_that_raises_forfeits_that_game_with_the_reason_and_traceback(raising):
    folder, results = raising
    first, _ = results["failures"]
    assert (results["pairings"][0]["a_forfeits"], results["pairings"][0]["games"]) == (2, 40)
    assert first["reason"] == "KeyError: 'oops' (bot.py, line 10)"
    assert "raise KeyError('oops')" in first["traceback"]
    assert "speed_agents" not in first["traceback"]
    assert "raise KeyError(&#39;oops&#39;)" in (folder / "out/report.html").read_text("utf-8")
    assert all(player["elo"] is not None for player in results["players"])


def test_the_game_that_the_report_names_is_the_forfeited_one(raising):
    folder, results = raising
    failure = results["failures"][0]
    names = (failure["player"], failure["opponent"])
    ran = speed("tournament", "--resume", folder / "out", "--save-game", *names, failure["game"], "g.json")
    replay = Replay.load("g.json")
    assert (replay.ending, replay.names[replay.winner], "Warning" in ran.err) == ("forfeit", "hard", False)


@pytest.mark.parametrize(
    ("failure", "reason", "traceback"),
    [
        ("sys.exit(3)", "SystemExit: 3", "sys.exit(3)"),
        ("return 'left'", "MyBot.choose returned 'left'", ""),
        ("os._exit(3)", "its process exited with status 3", ""),
        ("time.sleep(600)", "it passed the move timeout of 1 s", "line 10 in choose"),
    ],
)
def test_however_a_bot_fails_its_other_games_go_on_as_if_it_had_not(
    tmp_path, raising, failure, reason, traceback
):
    results = shaky_results(tmp_path, failure, "--move-timeout", 1 if "sleep" in failure else 60)
    assert play_of(results) == play_of(raising[1])
    assert all(reason in each["reason"] and traceback in each["traceback"] for each in results["failures"])


def test_a_bot_that_keeps_failing_is_withdrawn_and_the_rest_goes_on(tmp_path):
    write_bot(tmp_path / "bad.py", "return Move(5, 0)")
    write_bot(tmp_path / "broken.py", "return return")
    command = ("hard", "normal", "easy", "bad.py", "broken.py", "--games", 200, "--seed", 1)
    results = tournament(*command, "--max-failures", 3, "--out", "out")
    bad, broken = results["players"][3:]
    assert (bad["withdrawn"], bad["elo"], bad["wins"]) == (GAVE_UP, None, 0)
    assert broken["withdrawn"].startswith("broken.py failed to load: SyntaxError")
    assert [row["games"] for row in results["pairings"] if not row["rated"]] == [4, 0, 0, 0, 0, 0, 0]
    assert results["players"][:3] == tournament(*command[:3], *command[5:])["players"]

    shown = speed("tournament", "--resume", "out").out
    assert "bad.py forfeited 3 games this way, starting with game 1 against" in shown
    assert "Warning: broken.py was withdrawn" in shown
    unplayed = ("--save-game", "bad.py", "easy", 1, "g.json")
    assert "has not been played" in refusal("tournament", "--resume", "out", *unplayed)


def test_with_no_game_to_play_it_says_why_and_leaves_the_folder_free(tmp_path):
    (tmp_path / "bot.py").write_text("class MyBot: pass")
    message = refusal("tournament", "bot.py", "hard", "--workers", 1, "--out", "out")
    assert message.endswith("no game could be played: bot.py has no subclass of speed_agents.Bot")
    assert tournament("easy", "hard", "--games", 2, "--out", "out")["pairings"][0]["games"] == 2


def test_what_a_bot_prints_never_reaches_the_output_and_an_edit_on_the_way_is_noticed(tmp_path, capfd):
    top = "print('{'); open(__file__, 'a').write('# edited')"
    write_bot(tmp_path / "bot.py", f"print('x' * 1000, flush=True); os.write(2, b'y'); {ANY_CARD}", top)
    ran = speed("tournament", "bot.py", "normal", "--games", 10, "--workers", 1, "--json")
    assert by_name(json.loads(ran.out))["bot.py"]["failures"] == 0
    assert capfd.readouterr() == ("", "")
    assert "bot.py: bot.py changed during the tournament" in ran.err
    assert [path.name for path in Path().iterdir()] == ["bot.py"]


def test_a_share_keeps_a_bot_with_a_rare_bug_and_withdraws_one_with_a_common_bug(tmp_path):
    for name, chance in (("rare.py", 0.04), ("common.py", 0.3)):
        write_bot(
            tmp_path / name,
            "return view.moves[self.fails * 99]",
            init=f"self.fails = self.rng.random() < {chance}",
        )
    command = ("rare.py", "common.py", "hard", "--games", 400, "--seed", 1, "--out", "out")
    assert by_name(tournament(*command))["rare.py"]["withdrawn"]
    results = tournament(*command, "--max-failures", "10%")
    rare, common = (by_name(results)[name] for name in ("rare.py", "common.py"))
    assert (rare["withdrawn"], rare["failures"] > 10) == (None, True)
    assert common["withdrawn"].endswith("games, over 10% of all that it was to play")
    assert common["failures"] > 80 >= rare["failures"]
    assert tournament(*command[:-2], "--max-failures", "10%") == results


def test_a_bot_that_is_slow_on_every_move_passes_the_game_timeout_in_few_games(tmp_path):
    write_bot(tmp_path / "slow.py", f"open('asked', 'a').write('.'); time.sleep(0.02); {ANY_CARD}")
    command = ("slow.py", "hard", "easy", "--reflexes", "hard", "--seed", 1, "--max-failures", 3)
    results = tournament(*command, "--game-timeout", "100ms")
    slow = by_name(results)["slow.py"]
    assert {each["reason"] for each in results["failures"]} == {"it passed the game timeout of 0.1 s"}
    assert (slow["withdrawn"], slow["thinking"]["move_ms"] >= 20) == (GAVE_UP, True)
    assert len(Path("asked").read_text()) <= 4 * 5


def test_a_withdrawn_bot_has_failed_as_often_as_the_limit_says_and_its_late_move_is_its_slowest():
    hang = f"time.sleep(600 * self.fails); {ANY_CARD}"
    write_bot(Path("bot.py"), hang, init="self.fails = self.rng.random() < 0.02")
    options = ("--games", 200, "--seed", 1, "--move-timeout", 0.2, "--game-timeout", 60, "--max-failures", 3)
    results = tournament("bot.py", "hard", "easy", *options)
    bot = by_name(results)["bot.py"]
    assert (bot["withdrawn"], bot["failures"], bot["forfeits"], len(results["failures"])) == (
        GAVE_UP,
        3,
        3,
        3,
    )
    assert bot["thinking"]["slowest_ms"] > 200


def test_a_bot_that_lacked_a_library_is_tried_again(tmp_path):
    write_bot(tmp_path / "ann/bot.py", top=f"assert os.path.exists({str(tmp_path / 'library')!r})")
    command = ("ann/bot.py", "hard", "easy", "--games", 4, "--seed", 1, "--out", "out")
    assert by_name(tournament(*command))["ann/bot.py"]["withdrawn"]
    (tmp_path / "library").touch()
    assert tournament(*command) == tournament(*command[:-2])
