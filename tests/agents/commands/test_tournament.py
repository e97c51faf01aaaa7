import json
from pathlib import Path

import pytest

from speed_agents import evaluate
from speed_agents.policies.spelling import shipped
from speed_agents.tournament.opening import USUAL_FIELD
from speed_env import Reflexes, Replay
from speed_env.reflexes import NAMED
from speed_env.support.saved_reflexes import write_me
from tests.agents.helpers import by_name, refusal, speed, tournament, write_bot


def test_with_no_players_the_shipped_ones_play_a_round_robin():
    results = tournament("--games", 20)
    count = len(USUAL_FIELD)
    assert sorted(by_name(results)) == sorted([*NAMED, "champion"])
    assert len({frozenset((row["a"], row["b"])) for row in results["pairings"]}) == count * (count - 1) // 2
    assert {row["a_wins"] + row["b_wins"] + row["draws"] for row in results["pairings"]} == {20}
    assert {player["games"] for player in results["players"]} == {20 * (count - 1)}


@pytest.mark.parametrize(("first", "games"), [("hard", 20_000), ("champion", 2_100)])
def test_a_pairing_of_several_jobs_gives_what_evaluate_gives(first, games):
    (row,) = tournament(first, "easy@hard", "--games", games, "--seed", 5)["pairings"]
    alone = evaluate(first, "easy@hard", games=games, seed=5)
    assert (row["a_wins"], row["b_wins"], row["draws"]) == (alone.wins, alone.losses, alone.draws)
    assert row["interval"] == pytest.approx(alone.interval)


def test_a_deal_is_played_twice_with_the_seats_swapped():
    for game in (5, 6):
        speed("tournament", "hard", "easy", "--seed", 1, "--save-game", "hard", "easy", game, f"{game}.json")
    first, second = (Replay.load(f"{game}.json") for game in (5, 6))
    assert (first.deal, first.names, second.names) == (second.deal, ("hard", "easy"), ("easy", "hard"))


def test_the_default_seed_is_random_and_the_reported_one_repeats_the_results():
    first, second = (tournament("hard", "easy@hard", "--games", 200) for _ in range(2))
    assert first["seed"] != second["seed"]
    assert tournament("hard", "easy@hard", "--games", 200, "--seed", first["seed"]) == first


def test_any_number_of_workers_gives_the_same_results_withdrawals_included(tmp_path):
    write_bot(tmp_path / "sloppy.py", "return random.choice(view.moves)")
    write_bot(
        tmp_path / "shaky.py",
        "return view.moves[self.fails * 99]",
        init="self.fails = self.rng.random() < 0.06",
    )
    command = ("champion", "sloppy.py", "shaky.py", "hard", "--games", 120, "--seed", 2)
    alone = tournament(*command)
    assert by_name(alone)["shaky.py"]["withdrawn"]
    assert tournament(*command, "--workers", 2) == alone


def test_a_player_added_at_the_end_changes_no_other_pairing():
    fewer, more = (
        tournament(*names, "--games", 100, "--seed", 1) for names in (shipped()[:3], shipped()[:4])
    )
    assert all(row in more["pairings"] for row in fewer["pairings"])


def test_pairings_have_deals_of_their_own_and_a_player_splits_every_deal_with_itself():
    first, second, mirror = tournament("easy@hard", "hard", "hard", "--games", 2_000, "--seed", 1)["pairings"]
    assert first["pair_scores"] != second["pair_scores"]
    assert (mirror["b"], mirror["pair_scores"]) == ("hard (2)", [0, 0, 1_000, 0, 0])


def test_in_a_gauntlet_only_the_first_player_meets_the_others():
    rows = tournament("normal", "easy", "hard", "--gauntlet", "--games", 20)["pairings"]
    assert [(row["a"], row["b"]) for row in rows] == [("normal", "easy"), ("normal", "hard")]
    alone = tournament("hard", "--gauntlet", "--games", 2)["pairings"]
    assert [row["b"] for row in alone] == [name for name in USUAL_FIELD if name != "hard"]
    assert "normal  hard" in speed("tournament", "normal", "hard", "--gauntlet", "--workers", 1).out


def test_unequal_reflexes_are_warned_of_and_equal_ones_are_played():
    assert "reflexes differ" in tournament("hard", "easy", "--games", 2)["warnings"][0]
    results = tournament("hard", "easy", "--reflexes", "400ms,chain=100", "--games", 400, "--seed", 1)
    assert (results["equal_reflexes"], results["warnings"]) == (True, [])
    for player in results["players"]:
        assert player["reflexes"] == "400ms,chain=100"
        assert (player["reaction_ms"], player["chain_ms"]) == pytest.approx((400, 100), abs=4)


def test_code_that_is_given_no_reflexes_plays_at_hards_in_every_command():
    write_bot(Path("class/ann/bot.py"))
    write_bot(Path("mine.py"), "return view.moves[0]")
    settings, hard = ("--games", 100, "--seed", 1), str(Reflexes.parse("hard"))
    results = tournament("mine.py", "hard", *settings)
    assert (results["equal_reflexes"], results["warnings"]) == (True, [])
    alone = evaluate("mine.py", "hard", games=100, seed=1)
    assert alone == evaluate("mine.py", "hard", reflexes="hard", games=100, seed=1)
    assert results["pairings"][0]["a_wins"] == alone.wins > 35
    assert f"{alone.win_rate:.1%} against hard" in speed("check", "mine.py", *settings).out
    field = tournament("--class", "class", "class", "mine.py@easy", "--games", 2)
    assert sorted(player["reflexes"] for player in field["players"]) == [hard, hard, "900ms"]
    for pair, both in ((("easy", "mine.py"), hard), (("mine.py", "easy"), "900ms")):
        assert f"Reflexes {both} against {both}," in speed("compare", *pair, "--games", 2, "--workers", 1).out


def test_a_saved_game_replaces_a_file_only_when_told_to_and_is_refused_before_it_is_played(monkeypatch):
    command = ("tournament", "hard", "easy", "--seed", 1, "--save-game", "hard", "easy", 1, "keep.py")
    Path("keep.py").write_text("my bot")
    with monkeypatch.context() as patch:
        patch.setattr("speed_agents.tournament.running.replay_game", None)
        assert "keep.py exists" in refusal(*command)
    assert Path("keep.py").read_text() == "my bot"
    assert speed(*command, "--overwrite").status == 0
    assert Replay.load("keep.py").names == ("hard", "easy")


def test_reflexes_for_all_replace_a_players_own_in_its_name_too():
    results = tournament("hard@100ms", "easy", "--reflexes", "normal", "--games", 2, "--out", "out")
    assert tournament("--resume", "out") == results
    assert by_name(results)["hard"]["reflexes"] == "500ms"
    assert results["warnings"] == ["--reflexes takes the place of the reflexes in hard@100ms"]


def test_me_is_stored_as_its_numbers():
    write_me(Reflexes(812), games=10, games_needed=0)
    assert "hard@812ms" in by_name(tournament("hard@me", "easy", "--games", 2, "--out", "out"))
    assert not any("hard@me" in path.read_text("utf-8") for path in Path("out").rglob("*.*"))


def test_rules_and_rounds_to_win_reach_the_games():
    results = tournament("hard", "hard", "--rules", "quick", "--rounds-to-win", 3, "--games", 40, "--seed", 1)
    assert (results["preset"], results["rules"]["rounds_to_win"]) == ("quick", 3)
    assert 3 * 40 < results["players"][0]["rounds"] <= 5 * 40


def test_any_game_can_be_saved_and_the_saved_games_add_up_to_the_results():
    command = ("easy", "hard@400ms", "normal", "--games", 12, "--seed", 3, "--gauntlet", "--out", "out")
    results = tournament(*command)
    wins, landed, chained, races_lost = 0, 0, 0, 0
    for game in range(1, 13):
        speed("tournament", "--resume", "out", "--save-game", "normal", "easy", game, f"{game}.json")
        replay = Replay.load(f"{game}.json")
        seat = replay.names.index("normal")
        assert seat == game % 2
        wins += replay.winner == seat
        last_landing, is_chain = None, False
        for event in (event for event in replay.timeline().events if event.seat == seat):
            is_chain = event.at_ms == last_landing if event.kind == "throw" else is_chain
            races_lost += event.kind == "race_lost"
            if event.kind == "land":
                landed, chained, last_landing = landed + 1, chained + is_chain, event.at_ms
    normal = by_name(results)["normal"]
    assert (normal["wins"], normal["races_lost"]) == (wins, races_lost)
    assert normal["chain_length"] == pytest.approx(landed / (landed - chained), abs=0.001)


def test_a_game_deep_in_a_long_pairing_is_saved_from_its_seed_alone():
    command = (
        "hard",
        "easy",
        "--games",
        10**8,
        "--seed",
        3,
        "--save-game",
        "hard",
        "easy",
        77_777_778,
        "g.json",
    )
    assert speed("tournament", *command).status == 0
    replay = Replay.load("g.json")
    assert (replay.deal.game, replay.names) == (38_888_888, ("easy", "hard"))


def test_students_with_the_same_file_class_and_neighbour_names_stay_apart(tmp_path):
    for name, plays in (("ann@school.org", True), ("bob", False)):
        folder = tmp_path / "class" / name
        write_bot(folder / "bot.py", "import utils; return view.moves[0] if utils.PLAYS else None")
        (folder / "utils.py").write_text(f"PLAYS = open('plays.txt').read() == 'True'  # {name}")
        (folder / "plays.txt").write_text(str(plays))
    results = tournament("class", "--games", 10, "--seed", 1)
    ann, bob = (by_name(results)[str(Path("class", name, "bot.py"))] for name in ("ann@school.org", "bob"))
    assert (ann["forced_plays"], bob["forced_plays"] > 0, results["failures"]) == (0, True, [])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("hard", "needs two players"),
        ("hard hrad", "did you mean 'hard'"),
        ("hard missing.py", "there is no file 'missing.py'"),
        ("hard .", "holds no player"),
        ("hard easy --games 101", "must be even"),
        ("hard easy --games 0", "games must be a whole number from 2"),
        ("hard easy --games 20000000000", "games must be a whole number from 2"),
        ("hard easy --seed -1", "seed must be"),
        ("hard easy --workers 0", "workers must be"),
        ("hard easy --move-timeout 0", "move timeout"),
        ("hard easy --game-timeout 0", "game timeout"),
        ("hard easy --max-failures 101%", "share of failed games"),
        ("hard easy --house-rules warp=false", "did you mean 'wrap'"),
        ("--house-rules wrap=false hard easy", "name the players first"),
        ("--class nowhere", "nowhere is none"),
        ("--class .", "holds no entry"),
        ("hard easy --max-memory 1MB", "the memory limit"),
        ("hard easy --max-failures 0", "failures allowed"),
        ("hard easy --rounds-to-win 0", "rounds_to_win must be"),
        ("hard easy@9000ms", "below the longest delay of easy@9000ms"),
        ("hard easy --reflexes fast", "unknown reflexes"),
        ("hard " * 257, "at most 256 players"),
        ("--resume nowhere", "holds no tournament"),
        ("hard easy --save-game hard easy 1 g.json", "with its --seed"),
        ("hard easy --seed 1 --save-game hard easy 1001 g.json", "from 1 to 1,000"),
        ("hard easy --seed 1 --save-game hard easy first g.json", "a game's number"),
        ("hard easy --seed 1 --save-game hard normal 1 g.json", "unknown player 'normal'"),
        ("hard easy --seed 1 --save-game hard hard 1 g.json", "does not play"),
        ("hard easy --seed 1 --save-game hard easy 1 nowhere/g.json", "no such folder"),
        ("hard easy --seed 1 --save-game hard easy 1 .", "it is a folder"),
        ("hard easy --out out --overwrite", "--overwrite is for the file of --save-game"),
    ],
    ids=lambda value: value[:40],
)
def test_bad_arguments_are_refused_in_one_line_and_write_nothing(arguments, message, tmp_path):
    assert message in refusal("tournament", *arguments.split())
    assert not list(tmp_path.iterdir())


def test_the_results_file_is_what_json_prints():
    assert tournament("hard", "easy", "--out", "out") == json.loads(Path("out/results.json").read_text())


@pytest.mark.parametrize("source", [("--resume", "results"), ("whim", "hard", "--seed", 1)], ids=str)
def test_a_bot_that_does_not_repeat_is_named_and_its_game_is_not_saved(source):
    write_bot(Path("whim/bot.py"), "return random.SystemRandom().choice([*view.moves, None])")
    Path("whim/bot.toml").write_text('bot = "bot.py"')
    (warning,) = tournament("whim", "hard", "--games", 20, "--seed", 1, "--out", "results")["warnings"]
    assert warning.startswith("whim: shown a game again, it chose otherwise")
    options = ("--games", 20, "--save-game", "whim", "hard", 3, "game.json")
    assert "a bot did not repeat its choices" in refusal("tournament", *source, *options)
    assert not Path("game.json").exists()


def test_a_saved_game_never_replaces_the_tournaments_own_files():
    tournament("easy", "hard", "--games", 4, "--out", "results")
    for name in ("results/games.jsonl", "results/tournament.json"):
        options = ("--save-game", "easy", "hard", 1, name, "--overwrite")
        assert "the tournament needs" in refusal("tournament", "--resume", "results", *options)


@pytest.mark.parametrize(
    ("init", "choose"),
    [
        ("MyBot.seen = []", "MyBot.seen.append(1); return view.moves[len(MyBot.seen) % len(view.moves)]"),
        ("pass", "return random.choice(view.moves[: 1 + np.random.randint(3)])"),
    ],
    ids=["notes in the class", "global generators"],
)
def test_a_hosted_bots_games_are_the_same_however_they_are_cut_into_runs(init, choose):
    write_bot(Path("bot.py"), choose, "import numpy as np", init)
    command = ("bot.py", "hard", "--seed", 1, "--games")
    tournament(*command, 50, "--out", "out")
    results = tournament(*command, 200, "--out", "out")
    assert (results, results["warnings"]) == (tournament(*command, 200), [])


@pytest.mark.parametrize(
    ("command", "status"), [(("benchmark", "--task", "equal"), 2), (("watch", "hard", "--text"), 1)]
)
def test_a_bot_that_hangs_is_stopped_in_a_benchmark_and_a_watched_match(command, status):
    ran = speed(command[0], write_bot(Path("bot.py"), "time.sleep(600)"), *command[1:], "--move-timeout", 0.1)
    assert (ran.status, "bot.py" in ran.err, "move timeout of 0.1 s" in ran.err) == (status, True, True)
