"""Sampled worlds, rollouts, and what a replay tells of its choices."""

import dataclasses
import json
import math
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from scipy import stats

import speed_env
from speed_agents import Bot, evaluate, load, rollouts
from speed_agents.driver.live import LiveMatch
from speed_env import Game, InputError, Move, Replay, StateError
from speed_env.table import rank_of
from speed_env.wrappers import ObservationDelay, ReactionDelay
from tests import SAMPLES, games
from tests.games import AGENTS, lagged_settings, seeds, settings_of_games
from tests.invariants import check_invariants

DECKS = [None, None, games.DEAD_TABLE, games.ODD_CARD]


def play_on(game, rng, choices=None, void=None):
    while not game.is_over:
        for seat in game.asked:
            view = game.view(seat)
            move = rng.choice([None, Move(rng.randrange(5), 0), *view.moves * 3])
            if void is not None and game.table.phase == "round_over":
                void.append(view)
            elif choices is not None:
                choices[seat].append((view, move if move and view.hand[move.slot] else None))
            game.play(seat, move)
        game.advance()
    return game


def some_views(env, seed):
    """Of both seats, on any kind of tick: in a pause, in flight, at a round's end and at the game's."""
    rng = random.Random(seed)
    _, infos = env.reset(seed=seed, options={"deck": rng.choice(DECKS)})
    while True:
        if env.unwrapped._games.table().phase in ("round_over", "over") or rng.random() < 0.15:
            yield from (env.view(agent) for agent in AGENTS)
        if not env.agents:
            return
        infos = games.step(env, *(games.lowest_play(infos[agent]["action_mask"]) for agent in AGENTS))[4]


def env_of(setting):
    rules, both_reflexes, tick_ms = setting
    return ReactionDelay(
        speed_env.parallel_env(rules, tick_ms), dict(zip(AGENTS, both_reflexes, strict=True))
    )


@settings(max_examples=60)
@given(settings_of_games | lagged_settings, seeds)
def test_a_world_agrees_with_any_view_that_the_engine_gave_and_can_be_played_out(setting, seed):
    rng, worlds = random.Random(seed), []
    for view in some_views(env_of(setting), seed):
        world = Game.from_view(view, rng, tick_ms=setting[2])
        worlds.append(world._games.rows.copy())
        seen, held = world.view(0), [rank_of(card) for card in world.table.seats[1].hand if card is not None]
        assert sum(rank in view.opponent_lacked for rank in held) <= view.opponent_drawn
        if view.reflexes.lag_ms:  # Its own cards are newer than the rest, which may end a pause or the round.
            mixed = ("flip_in_ms", "rounds_won", "moves", "in_flight", "in_flight_ms")
            seen = dataclasses.replace(seen, **{name: getattr(view, name) for name in mixed})
        assert seen == view
        if rng.random() < 0.05:
            assert play_on(world, rng).table.now_ms >= view.now_ms
    check_invariants(np.concatenate(worlds))


def test_a_view_under_observation_delay_has_a_world_too():
    rng, worlds = random.Random(1), []
    for seed in range(40):
        env = ReactionDelay(speed_env.parallel_env(["quick", "classic"][seed % 3 == 0], 50), "hard")
        env = ObservationDelay(env, 300, shows_own_plays=seed % 2 == 0)
        for view in some_views(env, seed):
            world = Game.from_view(view, rng, tick_ms=50)
            worlds.append(world._games.rows)
            seen = world.view(0)
            assert (seen.hand, seen.piles) == (view.hand, view.piles)
    check_invariants(np.concatenate(worlds))


def view_after_a_stand_still():
    rng = random.Random(2)
    choices = [[], []]
    play_on(Game("classic", "hard", 2), rng, choices)
    return next(
        v for v, _ in choices[0] if v.opponent_drawn == 1 and len(v.opponent_lacked) >= 4 and v.side_pile < 5
    )


@pytest.mark.parametrize("has_a_move", [True, False])
def test_worlds_have_the_frequencies_of_dealing_again_until_the_deal_agrees(has_a_move):
    view, rng, count = view_after_a_stand_still(), random.Random(3), 6_000
    if not has_a_move:  # Then the opponent must have one, or a flip would be coming.
        env = ReactionDelay(speed_env.parallel_env("quick"), "hard")
        views = (view for seed in range(20) for view in some_views(env, seed))
        views = (v for v in views if v.side_pile and v.cards_left > 5 and v.now_ms < 3_000)
        view = next(
            v for v in views if not (v.moves or v.in_flight or v.flip_in_ms) and v.opponent_drawn == 2
        )
    unseen = [rank for rank in range(1, 14) for _ in range(4 - view.seen[rank - 1] - view.hand.count(rank))]

    def summary(hand, next_card, flip):
        lacked = sum(rank in view.opponent_lacked for rank in hand)
        return ("lacked", lacked), ("first", hand[0]), ("last", hand[4]), ("next", next_card), ("flip", flip)

    dealt, sampled = Counter(), Counter()
    while dealt.total() < 5 * count:
        *hand, next_card, flip = rng.sample(unseen, 7)
        fits = any(view.fits(rank, top) for rank in hand for top in view.piles)
        if sum(rank in view.opponent_lacked for rank in hand) <= view.opponent_drawn and (has_a_move or fits):
            dealt.update(summary(hand, next_card, flip))
    for _ in range(count):
        me, opponent = Game.from_view(view, rng)._games.rows["players"][0]
        cards = *opponent["hand"], me["stock"][me["stock_size"] - 1], me["side_pile"][view.side_pile - 1]
        *hand, next_card, flip = (rank_of(int(card)) for card in cards)
        sampled.update(summary(hand, next_card, flip))
    for kind in ("lacked", "first", "last", "next", "flip"):
        keys = [key for key in dealt | sampled if key[0] == kind]
        assert (
            stats.chi2_contingency([[each[key] for key in keys] for each in (dealt, sampled)]).pvalue > 0.001
        )


def test_worlds_and_rollouts_do_not_depend_on_the_hidden_cards_or_the_seed():
    deck = games.deck_of(hands=([5, 8, 1, 1, 1], []), sides=([4], [9]))
    other = deck[:5] + deck[26:41] + deck[20:26] + deck[5:20] + deck[41:]
    first, second = Game("quick", "hard", 1, deck=deck), Game("quick", "hard", 2, deck=other)
    assert first.table.seats[1].hand != second.table.seats[1].hand
    worlds = [
        play_on(Game.from_view(game.view(0), random.Random(1)), random.Random(2)) for game in (first, second)
    ]
    assert worlds[0].table == worlds[1].table
    assert rollouts(first.view(0), 50, random.Random(1)) == rollouts(second.view(0), 50, random.Random(1))


def test_a_world_guesses_the_opponents_card_in_flight_and_has_no_replay():
    game, rng = Game("quick", ["100ms,jitter=0", "300ms,jitter=0"], deck=games.TWO_RUNS), random.Random(1)
    game.play(0, Move(0, 0))
    game.advance()
    worlds = [Game.from_view(game.view(0), rng) for _ in range(200)]
    flights = {
        (flight.chosen_ms, flight.lands_ms) for world in worlds if (flight := world.table.seats[1].flight)
    }
    assert flights == {(0, 300)}
    with pytest.raises(StateError, match="no replay"):
        worlds[0].replay()


def test_a_person_is_taken_to_have_the_viewers_reflexes():
    match = LiveMatch([None, load("hard@400ms")], "quick", seed=1)
    for seat in (0, 1):
        assert list(map(str, Game.from_view(match.view(seat), random.Random(1)).reflexes)) == ["400ms"] * 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"cards_left": 3}, "its hand is not the five cards"),
        ({"hand": (5, 4, 4, 4, 4)}, "more than four cards of one rank"),
        ({"seen": (0,) * 13}, "not among the seen cards"),
        ({"seen": (0, 0, 0, 1, 0, 1, 1, 1, 1, 1, 0, 0, 0)}, "do not add up to 52"),
        ({"side_pile": 20}, "do not add up to 52"),
        ({"opponent_lacked": frozenset(range(1, 13))}, "too few unseen cards"),
        ({"flip_in_ms": 500}, "a flip is coming although a card fits"),
        ({"changed_ago_ms": (0, 50)}, "a clock started before the game"),
        ({"rounds_won": 1}, "past the game's end"),
        ({"reflexes": "hard"}, "view.reflexes"),
    ],
    ids=str,
)
def test_an_impossible_view_is_refused_by_its_cause(change, message):
    view = dataclasses.replace(Game("quick", deck=games.COLLISION).view(0), **change)
    for call in (Game.from_view, lambda view, rng: rollouts(view, 5, rng)):
        with pytest.raises(InputError, match=message):
            call(view, random.Random(1))


def test_any_changed_view_gives_a_sound_world_or_a_refusal():
    rng, outcomes = random.Random(4), Counter()
    fields = {
        "cards_left": 21,
        "opponent_cards_left": 21,
        "side_pile": 25,
        "opponent_drawn": 6,
        "flip_in_ms": 3,
    }
    for seed in range(30):
        for view in some_views(env_of(games.random_setting(rng, lags=seed % 2)), seed):
            name, seen = rng.choice(list(fields)), list(view.seen)
            seen[rng.randrange(13)] = rng.randrange(5)
            lacked = frozenset(rng.sample(range(1, 14), rng.randrange(14)))
            changes = [
                (name, rng.randrange(fields[name])),
                ("seen", tuple(seen)),
                ("opponent_lacked", lacked),
            ]
            try:
                world = Game.from_view(
                    dataclasses.replace(view, **dict(rng.sample(changes, rng.randint(1, 2)))), rng, tick_ms=1
                )
            except InputError:
                outcomes["refused"] += 1
            else:
                outcomes["sound"] += 1
                check_invariants(world._games.rows)
    assert min(outcomes["refused"], outcomes["sound"]) > 200


def test_rollouts_give_the_mean_lead_of_playing_on_in_sampled_worlds():
    view, rng, bot = view_after_a_stand_still(), random.Random(5), load("hard").bot(1)
    leads, move, count = [], view.moves[0], 1_000
    for _ in range(count):
        world, decisions = Game.from_view(view, rng), 0
        world.play(0, move)
        while decisions < 6 or not world.asked:
            for seat in world.asked[: 6 - decisions]:
                world.play(seat, bot.choose(world.view(seat)))
                decisions += 1
            if not world.asked:
                world.advance()
        leads.append(world.table.seats[1].cards_left - world.table.seats[0].cards_left)
    found = rollouts(view, 50_000, rng, horizon=6)
    assert list(found) == list(view.moves)
    assert found[move] == pytest.approx(np.mean(leads), abs=3.5 * np.std(leads) / math.sqrt(count))
    assert rollouts(dataclasses.replace(view, moves=()), 10, rng) == {}


def test_a_search_beats_the_strategy_that_it_plays_on_with():
    class Search(Bot):
        def choose(self, view):
            leads = rollouts(view, 50, self.rng) if len(view.moves) > 1 else {view.moves[0]: 0}
            return max(leads, key=leads.get)

    assert evaluate(Search, "hard", reflexes="hard", games=1_500, seed=1).interval[0] > 0.52


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n": 0}, "n must"),
        ({"horizon": -1}, "horizon"),
        ({"strategy": "champion"}, "strategy"),
        ({"rng": 1}, "rng"),
    ],
)
def test_rollouts_name_a_bad_argument(options, message):
    with pytest.raises(InputError, match=message):
        rollouts(**{"view": Game().view(0), "n": 1, "rng": random.Random(1)} | options)


@settings(max_examples=30)
@given(settings_of_games | lagged_settings, seeds)
def test_a_replay_gives_every_choice_as_it_was_seen_and_the_game_at_any_of_them(setting, seed):
    (rules, both_reflexes, tick_ms), rng, choices = setting, random.Random(seed), [[], []]
    game = play_on(Game(rules, both_reflexes, seed, tick_ms=tick_ms), rng, choices, void := [])
    replay = Replay.from_json(game.replay().to_json())
    assert [replay.decisions(seat) for seat in (0, 1)] == choices
    view, _ = rng.choice(choices[0] + choices[1])
    resumed = replay.game_at(view.now_ms + tick_ms - 1)
    assert view in [resumed.view(seat) for seat in resumed.asked]
    assert view in [replay.timeline().view_at(view.now_ms, seat) for seat in resumed.asked]
    later = [[move for view, move in own if view.now_ms >= resumed.table.now_ms] for own in choices]
    while not resumed.is_over:
        for seat in resumed.asked:
            resumed.play(seat, None if resumed.view(seat) in void else later[seat].pop(0))
        resumed.advance()
    assert resumed.replay() == replay
    assert replay.game_at(math.inf).table == game.table


def test_a_lagged_seat_that_is_asked_as_the_round_ends_has_not_waited():
    void_asks = 0
    for seed in range(10):
        game = Game("classic", "hard,lag=100", seed)
        while not game.is_over:
            for seat in game.asked:
                void_asks += game.table.phase == "round_over"
                game.play(seat, game.view(seat).moves[0])
            game.advance()
        assert all(move for seat in (0, 1) for _, move in game.replay().decisions(seat))
    assert void_asks


def test_a_persons_decisions_are_the_cards_that_they_threw():
    match = LiveMatch([None, load("easy@4000ms,jitter=0")], "quick", deck=games.TWO_RUNS)
    match.advance_to(750)
    view = match.view(0)
    match.play(0, Move(0, 0))
    assert match.replay().decisions(0) == [(view, Move(0, 0))]


def test_a_replay_records_observation_delay_and_does_not_pass_the_true_table_off_as_what_was_seen():
    env = ObservationDelay(speed_env.parallel_env("quick"), {"player_0": 100, "player_1": 0})
    games.play_lowest(env, env.reset(seed=1)[1])
    replay = Replay.from_json(env.replay().to_json())
    assert [player.observation_delay_ms for player in replay.players] == [100, 0]
    assert len(replay.decisions(1)) > 10
    for call in (replay.decisions, replay.game_at):
        with pytest.raises(InputError, match="'player_0' played under ObservationDelay"):
            call(0)


def test_the_sample_of_a_lagged_replay_opens_with_its_lost_races():
    text = (SAMPLES / "replay-v2.json").read_text()
    replay, kinds = Replay.from_json(text), Counter(e.kind for e in Replay.from_json(text).timeline().events)
    assert (json.loads(text)["version"], replay.to_json()) == (2, text)
    assert all(move in view.moves for view, move in replay.decisions(0))
    assert (kinds["misplay"], kinds["race_lost"] > 0) == (0, True)


def test_the_sample_of_a_replay_under_play_ahead_opens_with_its_throws_and_asks():
    replay = Replay.from_json(text := (SAMPLES / "replay-v3.json").read_text())
    assert (json.loads(text)["version"], replay.to_json()) == (3, text)
    assert {event.kind for event in replay.timeline().events if event.is_ahead} >= {"land", "missed"}
    assert [all(view.moves for view, _ in replay.decisions(seat)) for seat in (0, 1)] == [False, True]
