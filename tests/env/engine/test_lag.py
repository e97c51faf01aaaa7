"""Lag as part of the reflexes: the same on every path, and never a glimpse of what is newer."""

import pickle
import random
from contextlib import closing

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings

import speed_env
from speed_agents import Bot, evaluate, load
from speed_agents.driver.live import LiveMatch
from speed_agents.evaluation import play_pairs
from speed_env import BatchEnv, Game, InputError, Reflexes, Replay, Rules, encode
from speed_env.reflexes import scaled
from speed_env.table import rank_of
from speed_env.wrappers import ObservationDelay, ReactionDelay, SkipIdle
from speed_train import make_vec_env
from tests import games
from tests.agents.helpers import by_name, speed, tournament, write_bot
from tests.games import AGENTS, lagged_settings, seeds

ONE_ROUND = Rules.preset("classic", rounds_to_win=1)
LAGS = ["hard,lag=100", "hard,lag=130,lag_jitter=1"]


class Lowest(Bot):
    def choose(self, view):
        return view.moves[0]


@pytest.mark.parametrize(
    ("spelling", "reflexes"),
    [
        ("250ms,chain=150,lag=100", Reflexes(250, chain_ms=150, lag_ms=100)),
        ("250ms,lag=12.5,lag_jitter=0.25", Reflexes(250, lag_ms=12.5, lag_jitter=0.25)),
        ("250ms,chain=150", Reflexes(250, 150, lag_ms=0)),
    ],
)
def test_a_lag_is_spelled_as_part_of_the_reflexes(spelling, reflexes):
    assert (Reflexes.parse(spelling), str(reflexes)) == (reflexes, spelling)
    assert Game(reflexes=spelling).view(1).opponent_reflexes == reflexes


def test_scaling_leaves_the_lag_alone():
    assert str(scaled(Reflexes.parse("hard, lag=100ms"), 500, 2)) == "500ms,chain=300,lag=100"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Reflexes(250, lag_ms=60_001), "lag_ms must be a number from 0 to 60,000"),
        (lambda: Reflexes.parse("hard,lag=-1"), "lag_ms must be"),
        (lambda: Reflexes.parse("hard,lag=100,lag_jitter=1.5"), "lag_jitter must be a number from 0 to 1"),
        (lambda: Reflexes.parse("hard,lag_jitter=1"), "lag_jitter is a fraction of the lag"),
        (lambda: Game(reflexes="hard,lag=2400,lag_jitter=1"), r"hold_limit_ms is 5,000, .*\(5,100 ms\)"),
        (
            lambda: BatchEnv(10**5, "0ms,lag=5000", rules=Rules(flip_pause_ms=0), tick_ms=1),
            "bytes a game, and the limit for a batch is 8 GiB",
        ),
        (
            lambda: ObservationDelay(ReactionDelay(speed_env.parallel_env(), LAGS[0]), 50),
            "player_0 has a lag in its reflexes, and cannot have ObservationDelay too",
        ),
        (
            lambda: ReactionDelay(ObservationDelay(speed_env.parallel_env(), 50).unwrapped, LAGS[0]),
            "cannot have ObservationDelay too",
        ),
    ],
)
def test_a_bad_lag_is_refused_by_its_cause(make, message):
    with pytest.raises(InputError, match=message):
        make()


@pytest.mark.parametrize("skips", [False, True])
def test_a_fixed_lag_gives_the_game_of_observation_delay(skips):
    def steps(env):
        env = SkipIdle(env) if skips else env
        _, infos = env.reset(seed=4)
        for observations, rewards, *_, infos in games.play_lowest(env, infos):  # noqa: B020
            yield [
                (observations[agent].tobytes(), rewards[agent], infos[agent].get("asked")) for agent in AGENTS
            ]
        yield env.replay().throws

    lagged = ReactionDelay(speed_env.parallel_env(), {"player_0": "hard,lag=120", "player_1": "hard"})
    plain = ReactionDelay(speed_env.parallel_env(), "hard")
    delayed = ObservationDelay(plain, {"player_0": 120, "player_1": 0}, shows_own_plays=True)
    assert list(steps(lagged)) == list(steps(delayed))


@settings(max_examples=30)
@given(lagged_settings, seeds)
def test_no_view_holds_anything_newer_than_its_lag_allows(setting, seed):
    (rules, both_reflexes, tick_ms), rng = setting, random.Random(seed)
    env = ReactionDelay(speed_env.parallel_env(rules, tick_ms), dict(zip(AGENTS, both_reflexes, strict=True)))
    _, infos = env.reset(seed=seed)
    tables, newest_seen = [], [0, 0]
    while env.agents:
        tables.append(table := env.unwrapped._games.table())
        for seat, own in enumerate(both_reflexes):
            view = env.view(AGENTS[seat])
            least, most = (own.lag_ms * (1 + side * own.lag_jitter) + side * tick_ms / 2 for side in (-1, 1))
            opening = table.round_started_ms // tick_ms
            first, last = (max(opening, int(table.now_ms - max(0, lag)) // tick_ms) for lag in (most, least))
            agreeing = [
                n for n in range(max(first, newest_seen[seat]), last + 1) if agrees(view, tables[n], seat)
            ]
            assert agreeing, f"seat {seat} at {table.now_ms}"
            newest_seen[seat] = agreeing[0]
            assert view.hand == tuple(
                card if card is None else rank_of(card) for card in table.seats[seat].hand
            )
        actions = [games.lowest_play(infos[agent]["action_mask"]) * (rng.random() < 0.7) for agent in AGENTS]
        infos = games.step(env, *actions)[4]


def agrees(view, table, seat):
    """All but the seat's own plays."""
    other = table.seats[1 - seat]
    tops = [top if top is None else rank_of(top) for top in table.tops]
    counts = (view.opponent_cards_left, view.opponent_rounds_won, view.side_pile)
    return counts == (other.cards_left, other.rounds_won, other.side_pile) and all(
        by == "me" or seen == top for by, seen, top in zip(view.changed_by, view.piles, tops, strict=True)
    )


def test_a_random_lag_is_uniform_around_its_mean():
    reflexes, lags = ["1000ms,lag=100,lag_jitter=1", "300ms,jitter=0"], []
    for seed in range(1_500):
        game = Game("quick", reflexes, seed, deck=games.TWO_RUNS)
        game.play(1, game.view(1).moves[0])
        while game.view(0).changed_by[1] != "opponent":
            game.advance()
        lags.append(game.table.now_ms - game.view(0).changed_ago_ms[1] - 300)
    assert (min(lags), max(lags)) == (0, 200)
    assert np.histogram(lags, [5, 55, 105, 155])[0] / 1_500 == pytest.approx([0.25] * 3, abs=0.04)


@pytest.mark.parametrize("reflexes", LAGS)
@pytest.mark.parametrize("encoding", ["slots", "relative+reflexes"])
def test_one_strategy_with_one_lag_plays_the_very_same_game_on_every_path(reflexes, encoding):
    players = load(Lowest).at(reflexes), load(Lowest).at("240ms,lag=50")
    by_agent = {agent: player.reflexes for agent, player in zip(AGENTS, players, strict=True)}
    expected = play_pairs(*players, ONE_ROUND, 3, range(1), logged=range(1)).replay()
    assert Replay.from_json(expected.to_json()) == expected
    seen = [encode(view, encoding)[0].tobytes() for view, _ in expected.decisions(0)]
    assert len(seen) == sum(throw.seat == 0 for throw in expected.throws)
    actions = [move.action for _, move in expected.decisions(0)]
    if encoding != "slots":
        views = [view for view, _ in expected.decisions(0)]
        actions = [next(a for a in range(5) if speed_env.decode(v, a, encoding) == v.moves[0]) for v in views]

    game = Game(ONE_ROUND, by_agent, 3)
    while not game.is_over:
        for seat in game.asked:
            game.play(seat, game.view(seat).moves[0])
        game.advance()
    env = ReactionDelay(speed_env.parallel_env(ONE_ROUND), by_agent)
    ticks = games.play_lowest(env, env.reset(seed=3)[1])
    with closing(LiveMatch(players, ONE_ROUND, 3, patience_s=None)) as match:
        while match.table.phase != "over":
            match.advance_to(match.now_ms + 37)
    assert game.replay().throws == env.replay().throws == match.replay().throws == expected.throws

    batch = BatchEnv(2, by_agent, rules=ONE_ROUND)
    _, info = batch.reset(seed=3)
    for tick in ticks:
        observations, _, ended, _, info = batch.step(games.lowest_play(info["action_mask"]))
        assert np.array_equal((info["final_obs"] if ended[0, 0] else observations)[0], list(tick[0].values()))

    options = {"opponent": players[1], "reflexes": reflexes, "rules": ONE_ROUND, "encoding": encoding}
    single, vector = (
        gymnasium.make("speed_agents:Speed-v0", **options),
        gymnasium.make_vec("Speed-v0", 1, **options),
    )
    sb3 = make_vec_env(1, seed=3, **options)
    for first, step in (
        (single.reset(seed=3)[0], single.step),
        (vector.reset(seed=3)[0], lambda action: vector.step([action])),
        (sb3.reset(), lambda action: sb3.step(np.array([action]))),
    ):
        outcomes = [step(action) for action in actions]
        assert [first.tobytes(), *(outcome[0].tobytes() for outcome in outcomes[:-1])] == seen
        assert outcomes[-1][1] == 1 - 2 * expected.winner


def test_a_tournament_scores_a_lag_as_evaluate_does_and_counts_no_misplay():
    results = tournament(f"hard@{LAGS[1]}", "hard", "--games", 2_000, "--seed", 1)
    result, lagged = (
        evaluate(f"hard@{LAGS[1]}", "hard", games=2_000, seed=1),
        by_name(results)[f"hard@{LAGS[1]}"],
    )
    assert (lagged["wins"], lagged["misplays"]) == (result.wins, 0)
    assert lagged["races_lost"] > 1.5 * by_name(results)["hard"]["races_lost"]
    assert result.win_rate < 0.4


def test_a_card_that_fitted_only_the_lagged_view_is_a_lost_race_and_passes_the_check(tmp_path):
    game = Game("quick", ["100ms,jitter=0,lag=300", "50ms,jitter=0"], deck=games.COLLISION)
    game.play(1, game.view(1).moves[0])
    game.advance()
    assert (game.table.now_ms, game.asked, game.view(0).piles, game.view(1).piles) == (
        100,
        (0,),
        (4, 9),
        (5, 9),
    )
    game.play(0, game.view(0).moves[0])
    game.advance()
    kinds = [
        event.kind for event in Replay.from_json(game.replay().to_json()).timeline().events if event.seat == 0
    ]
    assert kinds == ["throw", "race_lost"]
    assert speed("check", f"{write_bot(tmp_path / 'bot.py')}@hard,lag=200", "--games", 20).status == 0


def test_the_history_holds_a_change_on_every_tick_and_is_pickled_with_its_env():
    rules = Rules.preset("quick", flip_pause_ms=0, hold_limit_ms=700)
    for lag in (10, 140, 150, 300, 620):
        plain, roomy = (BatchEnv(64, f"0ms,lag={lag}", rules=rules) for _ in range(2))
        roomy._games.admit(Reflexes(0, lag_ms=5_000))
        info = plain.reset(seed=1)[1], roomy.reset(seed=1)[1]
        for tick in range(400):
            actions = games.lowest_play(info[1]["action_mask"])
            plain = pickle.loads(pickle.dumps(plain)) if tick == 200 else plain
            (ours, *_), (expected, *_, last) = plain.step(actions), roomy.step(actions)
            assert np.array_equal(ours, expected)
            info = None, last


def test_a_lag_can_begin_in_mid_game():
    match = LiveMatch([None, load("hard@300ms,jitter=0")], "quick", deck=games.TWO_RUNS)
    match.advance_to(100)
    match.set_player(1, load("hard@300ms,jitter=0,lag=200"))
    match.play(0, match.view(0).moves[0])
    seen = []
    for time_ms in (300, 310):
        match.advance_to(time_ms)
        seen.append(match.view(1).opponent_cards_left)
    assert (seen, match.view(0).reflexes, match.view(1).opponent_reflexes) == ([20, 19], None, None)
