import dataclasses
import json
import random
from collections import Counter
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from speed_agents import Bot, Player, benchmark, evaluate, from_function, load, rollouts
from speed_agents.benchmarking import GAMES, PEEKING, SEED, baselines, scores_of
from speed_agents.policies.function import FunctionPolicy
from speed_agents.policies.policy_file import CHAMPIONS
from speed_agents.policies.spelling import shipped
from speed_agents.tasks import TASKS
from speed_env import Game, InputError, Reflexes, Rules
from speed_env.encodings import ENCODINGS
from speed_env.errors import check_seed
from speed_env.reflexes import NAMED
from tests.agents.helpers import refusal, speed, write_bot

DEFINED = {
    "SpeedEqual-v0": (["250ms,chain=150"], 108),
    "SpeedLag-v0": (["250ms,chain=150,lag=100"], 108),
    "SpeedRandomLag-v0": (["250ms,chain=150,lag=100,lag_jitter=1"], 108),
    "SpeedMemory-v0": (["250ms,chain=150"], 55),
    "SpeedAnyReflexes-v0": (
        [
            "250ms,chain=150",
            "150ms",
            "250ms",
            "400ms,chain=200",
            "500ms",
            "900ms",
            "600ms,chain=300,jitter=0.4,spread=lognormal",
            "1200ms,jitter=0.5,spread=lognormal",
        ],
        122,
    ),
    "SpeedAhead-v0": (["250ms,chain=150"], 149),
    "SpeedLate-v0": (["250ms,chain=150,lag=100"], 149),
}


def episode(env, seed):
    """Each step's info, under the first action that fits."""
    infos, has_ended = [env.reset(seed=seed)[1]], False
    while not has_ended:
        _, _, has_ended, _, info = env.step(int(infos[-1]["action_mask"][1:].argmax()) + 1)
        infos.append(info)
    return infos


@pytest.mark.parametrize("env_id", DEFINED)
def test_a_task_is_one_classic_round_against_hard_at_its_reflexes(env_id):
    env, (reflexes, size), met = gymnasium.make(f"speed_agents:{env_id}"), DEFINED[env_id], set()
    check_env(env.unwrapped, skip_render_check=True)
    for seed in range(60):
        env.reset(seed=seed)
        view = env.unwrapped.view()
        assert view.opponent_reflexes == (Reflexes.parse("hard") if "Late" in env_id else view.reflexes)
        met.add(str(view.reflexes))
    assert met == set(reflexes)
    assert (view.rules, env.observation_space.shape) == (Rules(1, play_ahead=size == 149), (size,))
    assert env.unwrapped.replay().players[1].name == "hard"


@pytest.mark.parametrize("env_id", DEFINED)
def test_a_tasks_infos_have_the_same_keys_on_every_step_alone_and_in_a_batch(env_id):
    infos = episode(gymnasium.make(env_id), 1)
    assert {frozenset(info) for info in infos} == {
        frozenset({"action_mask", "elapsed_ms", "result", "is_success"})
    }
    assert [abs(info["result"]) for info in infos] == [0] * (len(infos) - 1) + [1]
    envs = gymnasium.make_vec(env_id, 3)
    batch = [envs.reset(seed=1)[1]]
    for _ in infos[1:]:
        batch.append(envs.step(batch[-1]["action_mask"][:, 1:].argmax(axis=1) + 1)[4])
    assert len({frozenset(info) for info in batch}) == 1
    for key in infos[0]:
        assert np.array_equal([info[key][0] for info in batch], [info[key] for info in infos])


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize(
    "setting", [{"opponent": "easy"}, {"reflexes": "0ms"}, {"encoding": "slots"}], ids=str
)
def test_a_task_cannot_be_made_into_another_game_under_its_name(setting):
    for make in (gymnasium.make, gymnasium.make_vec):
        with pytest.raises(InputError, match="a task fixes the game"):
            make("SpeedLag-v0", **setting)


def test_a_tasks_reflexes_cannot_be_changed_afterwards():
    for env in (gymnasium.make("SpeedLag-v0").unwrapped, gymnasium.make_vec("SpeedLag-v0", 2)):
        with pytest.raises(InputError, match="a task fixes the game"):
            env.set_reflexes("0ms")


class Watcher(Bot):
    views = []  # noqa: RUF012

    def choose(self, view):
        self.views.append(view)
        return view.moves[0]


def views_on(task, games=20):
    Watcher.views.clear()
    benchmark(Watcher, task, games=games)
    return list(Watcher.views)


def test_on_the_memory_task_no_player_is_told_a_count_and_all_else_is_as_on_equal():
    told, untold = views_on("equal"), views_on("memory")
    assert any(view.opponent_lacked for view in told)
    for full, bare in zip(told, untold, strict=True):
        tops = tuple(bare.piles.count(rank) for rank in range(1, 14))
        assert bare == dataclasses.replace(full, seen=tops, opponent_lacked=frozenset(), opponent_drawn=0)
    env = gymnasium.make("SpeedMemory-v0")
    episode(env, 1)
    assert sum(env.unwrapped.view().seen) == 2


def test_the_memory_task_gives_a_policy_that_plays_alone_one_game_at_a_time():
    class Few(FunctionPolicy):
        plays_alone = True

    sizes = []
    policy = Few(
        lambda seen, masks: sizes.append(len(seen)) or masks[:, 1:].argmax(axis=1) + 1, ENCODINGS["slots"], ""
    )
    benchmark(Player("few", policy, "hard"), "memory", games=40)
    assert set(sizes) == {1}


def test_states_that_would_fill_the_memory_are_refused_at_once():
    player = from_function(lambda *given: given, initial_state=np.zeros(2**24, np.uint8))
    with pytest.raises(InputError, match="at most 128 games at once"):
        benchmark(player, "equal", games=2_000)


def test_a_view_without_counts_still_gives_whole_worlds_to_search_in():
    rng = random.Random(1)
    for view in views_on("memory", games=60):
        world = Game.from_view(view, rng)
        assert world.view(0) == dataclasses.replace(view, opponent_reflexes=view.reflexes)
        assert rollouts(view, 1, rng).keys() == set(view.moves)


def test_a_policy_that_is_given_no_counts_anyway_scores_the_same_on_equal_and_memory():
    player = from_function(
        lambda seen, masks: (masks * (1 + seen[:, 16:21])).argmax(axis=1), "relative-memory"
    )
    equal, memory = benchmark(player, ["equal", "memory"], games=500).values()
    assert (equal.wins, equal.interval) == (memory.wins, memory.interval)


def test_from_a_list_of_reflexes_each_deal_draws_one_for_both_players_and_both_of_its_games():
    opening = [view for view in views_on("any-reflexes", games=800) if view.cards_left == 20]
    assert all(view.reflexes == view.opponent_reflexes for view in opening)
    counts = Counter(view.reflexes for view in opening)
    assert len(counts) == 8
    assert max(counts.values()) < 2 * min(counts.values())
    result = evaluate("hard", reflexes=["easy", "hard,lag=100"], games=2_000, seed=1)
    assert result.win_rate == 0.5, "both games of a pair are the same, so equal players split each"
    assert result.reflexes == (Reflexes.parse("easy"), Reflexes.parse("hard,lag=100"))
    assert "hard (one of 2 reflexes) wins 50.0%" in str(result)
    assert evaluate("expert", reflexes=["easy"], games=200, seed=1) == evaluate(
        "expert", reflexes="easy", games=200, seed=1
    )


def test_no_drawn_seed_is_the_benchmarks():
    assert max(check_seed(None) for _ in range(1_000)) < 2**48 < SEED < 2**53


def test_the_stored_baselines_are_what_the_players_score():
    stored = baselines()
    assert stored.keys() == {"easy", "hard", PEEKING, *(name for name in shipped() if name not in NAMED)}
    assert all(scores.keys() == TASKS.keys() for scores in stored.values())
    for task, score in scores_of(benchmark("expert-2")).items():  # An interval's last digit varies.
        assert stored["expert-2"][task] == score | {"interval": pytest.approx(score["interval"], abs=1e-12)}
    # A network's near ties may go either way on another machine.
    for name, task in (("champion", "random-lag"), ("champion-2", "random-lag"), ("champion-3", "late")):
        result = benchmark(name, task, games=4_000)[task]
        assert result.interval[0] - 0.01 < stored[name][task]["win_rate"] < result.interval[1] + 0.01


def test_the_command_prints_a_player_beside_the_baselines():
    lines = speed("benchmark", "expert", "--task", "lag", "--task", "SpeedEqual-v0").out.splitlines()
    own, baseline = (line for line in lines if line.startswith("expert "))
    assert own == baseline
    assert own.endswith(f"{GAMES:,}")
    assert lines[2].split() == ["lag", "equal", "rounds"]


def test_the_commands_json_has_what_python_gives_for_a_bot_in_a_process_of_its_own():
    bot = write_bot(Path("mine.py"))
    printed = json.loads(speed("benchmark", bot, "--games", 40, "--json").out)
    assert {task: score["wins"] for task, score in printed["tasks"].items()} == {
        task: result.wins for task, result in benchmark(load(bot), games=40).items()
    }
    assert printed["tasks"]["lag"]["reflexes"] == ["250ms,chain=150,lag=100"]
    assert (printed["seed"], printed["baselines"]) == (SEED, baselines())


def test_several_players_also_get_their_mean_and_the_interval_across_them():
    arguments = ("benchmark", "easy", "expert", "expert-2", "--task", "late", "--games", 400)
    printed = json.loads(speed(*arguments, "--json").out)
    rates = [benchmark(name, "late", games=400)["late"].win_rate for name in arguments[1:4]]
    assert [scores["late"]["win_rate"] for scores in printed["players"].values()] == rates
    late, margin = printed["tasks"]["late"], 4.3027 * np.std(rates, ddof=1) / 3**0.5
    assert late["win_rate"] == pytest.approx(np.mean(rates))
    assert late["interval"] == pytest.approx([np.mean(rates) - margin, np.mean(rates) + margin], abs=1e-4)
    assert (late["reflexes"], late["opponent_reflexes"]) == (["250ms,chain=150,lag=100"], ["250ms,chain=150"])
    text = speed(*arguments).out
    assert f"{100 * np.mean(rates):.1f} ±{100 * margin:.1f}" in text.partition("mean of 3")[2].splitlines()[0]
    assert "late: only the player is late" in text


def test_a_result_says_whose_lag_it_had_and_whether_playing_ahead_was_allowed():
    late = load("expert-2@hard,lag=100").at("hard,lag=100")
    assert str(benchmark(late, "lag", games=2)["lag"]).endswith("; both players see the table late")
    assert str(evaluate(late, games=2)).endswith(
        "; expert-2 could play ahead, but the rule play_ahead is off; only expert-2 sees the table late"
    )
    assert str(benchmark(late, "ahead", games=2)["ahead"]).endswith(f"seed {SEED}; with playing ahead")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["champion", "hard", CHAMPIONS["champion"]], "are the same"),
        (["easy", "quick-easy"], "are the same"),
        (["broken.py", "./broken.py:MyBot"], "are the same"),
        (["hard@400ms"], "leave the @ out"),
        (["hard", "--task", "lagg"], "did you mean 'lag'"),
        (["hard", "--games", 7], "must be even"),
        (["gone.onnx"], "there is no file"),
        (["broken.py"], "ZeroDivisionError"),
    ],
)
def test_the_command_refuses_in_one_line(arguments, message):
    write_bot(Path("broken.py"), "1 / 0")
    assert message in refusal("benchmark", *arguments)
