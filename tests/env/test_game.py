"""`Game`, `encode`, `decode` and `Player.bot()`."""

import copy
import dataclasses
import pickle
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import speed_env
from speed_agents import Bot, evaluate, from_function, load
from speed_agents.evaluation import play_pairs
from speed_agents.hosting import load_hosted
from speed_env import Game, InputError, Move, Replay, Rules, StateError, decode, encode
from speed_env.wrappers import ObservationDelay, ReactionDelay, SkipIdle
from tests import ROOT, games
from tests.games import AGENTS, seeds, settings_of_games

ONE_ROUND = Rules.preset("classic", rounds_to_win=1)
ENCODINGS = ["slots", "relative", "relative+reflexes", "relative-memory"]


class Moody(Bot):
    """It waits, misplays and plays by the clock alone, so that it needs no seed."""

    def choose(self, view):
        return [None, (4, 1), *view.moves, *view.moves][view.now_ms // 10 % (2 + 2 * len(view.moves))]


def play_out(game, bots):
    while not game.is_over:
        for seat in game.asked:
            game.play(seat, bots[seat].choose(game.view(seat)))
        game.advance()
    return game


@settings(max_examples=30)
@given(settings_of_games | games.lagged_settings, seeds, st.sampled_from(ENCODINGS))
def test_a_seeded_game_is_the_pettingzoo_envs_game(setting, seed, encoding):
    (rules, both_reflexes, tick_ms), rng = setting, random.Random(seed)
    env = speed_env.parallel_env(rules, tick_ms, encoding=encoding)
    env = SkipIdle(ReactionDelay(env, dict(zip(AGENTS, both_reflexes, strict=True))))
    observations, infos = env.reset(seed=seed)
    game = Game(rules, both_reflexes, seed, tick_ms=tick_ms)
    while True:
        assert game.asked == tuple(seat for seat in (0, 1) if env.agents and infos[AGENTS[seat]]["asked"])
        actions = dict.fromkeys(AGENTS, 0)
        for seat, agent in enumerate(AGENTS):
            view = game.view(seat)
            observation, mask = encode(view, encoding)
            assert view == env.view(agent)
            assert observation.tobytes() == observations[agent].tobytes()
            assert mask.tobytes() == infos[agent]["action_mask"].tobytes()
            if seat in game.asked and rng.random() < 0.9:
                actions[agent] = rng.choice([rng.randrange(len(mask)), *np.flatnonzero(mask)])
                game.play(seat, decode(view, actions[agent], encoding))
        if game.is_over:
            break
        game.advance()
        observations, _, _, _, infos = env.step(actions)
    assert (env.agents, game.replay(), game.winner) == ([], env.replay(), env.replay().winner)
    assert Replay.from_json(game.replay().to_json()).timeline().table_at(10**9) == game.table


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("shows_own_plays", [False, True])
def test_a_delayed_view_encodes_as_the_env_does(encoding, shows_own_plays):
    env = ReactionDelay(speed_env.parallel_env(tick_ms=50, encoding=encoding), "hard")
    env = ObservationDelay(env, 200, shows_own_plays=shows_own_plays)
    observations, infos = env.reset(seed=3)
    while env.agents:
        observations, *_, infos = games.play_lowest(env, infos, 1)[0]
        for agent in AGENTS:
            observation, mask = encode(env.view(agent), encoding)
            assert np.array_equal(observation, observations[agent])
            assert np.array_equal(mask, infos[agent]["action_mask"])


def last_legal(observations, masks):
    return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)


@pytest.mark.parametrize(
    "player",
    [Moody, "champion", from_function(last_legal, "relative"), "hosted"],
    ids=["class", "network", "function", "hosted"],
)
def test_a_player_without_chance_plays_the_very_games_of_evaluate(player):
    first = load_hosted(ROOT / "examples" / "my_bot.py") if player == "hosted" else load(player)
    players = first.at("hard"), load(Moody).at("200ms,lag=60,lag_jitter=1")
    for seed in range(6):
        game = Game(ONE_ROUND, [each.reflexes for each in players], seed)
        driven = play_pairs(*players, ONE_ROUND, seed, range(1), logged=range(1)).replay()
        assert play_out(game, [each.bot() for each in players]).replay().throws == driven.throws


def test_scripted_bots_score_as_in_evaluate():
    players, count = (load("normal@240ms"), load("hard@250ms")), 1_000
    winners = [
        play_out(Game(ONE_ROUND, ["240ms", "250ms"], seed), [each.bot(seed) for each in players]).winner
        for seed in range(count)
    ]
    expected = evaluate(*players, games=100_000, seed=1).win_rate
    assert winners.count(0) / count == pytest.approx(expected, abs=3 * 0.5 / count**0.5)


@pytest.mark.parametrize(("name", "share"), [("easy", 0.5), ("normal", 0.75), ("hard", 1)])
def test_a_scripted_bot_breaks_ties_with_its_own_rng(name, share):
    deck = games.deck_of(hands=([5, 6, 10, 13, 13], []), sides=([4], [9]))
    view, bot = Game("quick", deck=deck).view(0), load(name).bot(seed=1)
    view = dataclasses.replace(view, hand=(5, 6, 3, 13, 13), moves=(Move(0, 0), Move(2, 0)))
    choices = [bot.choose(view) for _ in range(1_000)]
    assert choices.count(Move(0, 0)) / 1_000 == pytest.approx(share, abs=0.05)
    again = load(name).bot(seed=1)
    assert [again.choose(view) for _ in range(50)] == choices[:50]
    assert bot.choose(dataclasses.replace(view, moves=())) is None


@pytest.mark.parametrize(
    "duplicate", [Game.copy, copy.copy, copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))]
)
def test_a_copy_has_the_same_future_and_leaves_the_game_alone(duplicate):
    game, bots = Game("quick", "hard", 5), [Moody(), Moody()]
    game.play(game.asked[0], game.view(game.asked[0]).moves[0])
    before = game.table, game.asked, game.replay()
    finished = play_out(duplicate(game), bots)
    assert (game.table, game.asked, game.replay()) == before
    assert play_out(game, bots).replay() == finished.replay()


def test_a_seat_that_gives_no_answer_waits_and_the_hold_limit_ends_the_game():
    game = Game("quick", deck=games.TWO_RUNS)
    game.play(0, None)
    assert game.asked == (1,)
    game.advance()
    assert (game.table.now_ms, game.asked, game.winner) == (100, (0, 1), None)
    while not game.is_over:
        game.advance()
    assert (game.replay().throws, game.asked, game.winner in (0, 1)) == ((), (), True)


def test_a_game_prints_as_its_table():
    assert str(Game("quick", deck=games.COLLISION)).splitlines()[::2] == [
        "0.00 s, round 1",
        "centre         4♣  9♣         side piles 5",
    ]


@pytest.mark.parametrize(
    ("seat", "move", "error", "message"),
    [
        *((seat, None, InputError, "seat must be") for seat in (2, -1, "player_0", True, 0.0, None)),
        *(
            (0, move, InputError, "the move is")
            for move in (1, (5, 0), (0, 2), (-1, 0), (0,), "00", (0.0, 0))
        ),
        (1, Move(0, 0), StateError, r"seat 1 has no choice just now: game.asked is \(0,\)"),
    ],
)
def test_a_bad_play_is_named_and_leaves_the_game_as_it_was(seat, move, error, message):
    game = Game("quick", "hard", deck=games.COLLISION)
    game.play(1, Move(0, 0))
    before = pickle.dumps(game)
    with pytest.raises(error, match=message):
        game.play(seat, move)
    assert pickle.dumps(game) == before


def test_nothing_moves_after_the_end():
    game = play_out(Game("quick", seed=1), [Moody(), Moody()])
    before = pickle.dumps(game)
    for call in (game.advance, lambda: game.play(0, None)):
        with pytest.raises(StateError, match="the game is over"):
            call()
    assert pickle.dumps(game) == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rules": "fast"}, "unknown rules"),
        ({"reflexes": ["hard"]}, "one for each seat"),
        ({"reflexes": ["hard", "9000ms"]}, "hold_limit_ms"),
        ({"seed": -1}, "seed must be"),
        ({"deck": range(51)}, "51 cards"),
    ],
)
def test_a_bad_setting_is_named(options, message):
    with pytest.raises(InputError, match=message):
        Game(**options)


@pytest.mark.parametrize(
    "change",
    [
        {"hand": (5, 1, 1, 1, 14)},
        {"hand": (5,)},
        {"piles": (0, 9)},
        {"moves": (Move(1, 0),)},
        {"moves": ((7, 0),)},
        {"seen": (5,) * 13},
        {"cards_left": 21},
        {"rounds_won": 2},
        {"seen": (4,) * 13},
        {"rules": "quick"},
        {"moves": None},
        {"now_ms": -1},
        {"changed_by": ("you", "me")},
        {"opponent_lacked": frozenset({99})},
        {"in_flight": 3},
    ],
    ids=str,
)
def test_a_view_that_no_game_could_give_is_refused_by_its_field(change):
    view = dataclasses.replace(Game("quick", deck=games.COLLISION).view(0), **change)
    for call in (
        lambda: encode(view, "relative"),
        lambda: decode(view, 1),
        lambda: load("hard").bot().choose(view),
    ):
        with pytest.raises(InputError, match=f"view.{next(iter(change))}"):
            call()


def test_a_rank_that_is_listed_twice_as_lacked_counts_once():
    twice, once = (
        dataclasses.replace(Game(seed=1).view(0), opponent_lacked=ranks) for ranks in ([1, 1], {1})
    )
    assert np.array_equal(encode(twice)[0], encode(once)[0])


def test_decode_checks_its_action_and_gives_none_for_a_wait():
    view = Game("quick", deck=games.COLLISION).view(0)
    assert [decode(view, action, "relative") for action in range(5)] == [None, None, Move(0, 0), None, None]
    with pytest.raises(InputError, match="from 0 to 4"):
        decode(view, 5, "relative")
