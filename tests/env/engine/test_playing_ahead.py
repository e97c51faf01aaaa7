import dataclasses
import random
from collections import Counter

import numpy as np
import pytest

import speed_env
from speed_env import BatchEnv, Game, InputError, Move, Reflexes, Replay, Rules, decode, encode
from speed_env.replay.transcript import transcript
from speed_env.wrappers import ReactionDelay, SkipIdle
from tests import games
from tests.games import AGENTS
from tests.invariants import check_invariants

RULES = Rules.preset("quick", play_ahead=True)
SLOWER_AND_FASTER = Reflexes(200, jitter=0), Reflexes(100, jitter=0)
SEVEN, NINE, ACE, EIGHT = Move(0, 0), Move(1, 0), Move(2, 0), Move(0, 0)


def opened(rules=RULES, reflexes=SLOWER_AND_FASTER, **options):
    return Game(rules, reflexes, seed=1, deck=games.AHEAD, **options)


def cards_events(game):
    events = game.replay().timeline().events
    return [(e.kind, e.seat, e.at_ms, e.is_ahead) for e in events if e.move and e.kind != "throw"]


def env_of(setting, encoding="ahead"):
    rules, both_reflexes, tick_ms = setting
    env = speed_env.parallel_env(rules, tick_ms, encoding=encoding)
    return ReactionDelay(env, dict(zip(AGENTS, both_reflexes, strict=True)))


def any_setting(rng):
    return games.random_setting(rng, lags=rng.random() < 0.6, play_ahead=True)


def test_a_card_thrown_ahead_lands_on_the_card_that_came_meanwhile():
    game = opened()
    assert (game.asked, game.view(0).moves, game.view(0).plays_ahead) == ((0, 1), (), True)
    game.play(0, SEVEN)
    game.play(1, EIGHT)
    assert game.table.seats[0].flight.is_ahead
    while game.table.now_ms < 200:
        game.advance()
    assert cards_events(game)[:2] == [("land", 1, 100, False), ("land", 0, 200, True)]
    lines = "\n".join(transcript(game.replay().timeline(), "AB"))
    assert "A throws 7♣ ahead at the left pile" in lines
    assert "A plays 7♣ on the left, thrown ahead" in lines


def test_a_card_that_does_not_fit_on_landing_comes_back_and_its_seat_is_asked_again():
    game = opened(reflexes=SLOWER_AND_FASTER[::-1])
    game.play(0, SEVEN)
    game.play(1, EIGHT)
    game.advance()
    assert (game.table.now_ms, game.asked, game.view(0).came_back) == (100, (0,), SEVEN)
    assert cards_events(game) == [("missed", 0, 100, True)]


@pytest.mark.parametrize(("rules", "kind"), [(RULES, "land"), (Rules.preset("quick"), "misplay")])
def test_the_rule_holds_for_a_seat_that_has_not_opted_in_and_for_nobody_without_it(rules, kind):
    env = env_of((rules, SLOWER_AND_FASTER, 10), "slots")
    env.reset(seed=1, options={"deck": games.AHEAD})
    games.step(env, SEVEN.action, EIGHT.action)
    games.wait_until(env, 200)
    assert cards_events(env)[1][:3] == (kind, 0, 200)


def test_a_seat_that_has_not_opted_in_is_asked_only_when_a_card_fits():
    assert opened(plays_ahead=(False, True)).asked == opened(Rules.preset("quick")).asked == (1,)
    with pytest.raises(InputError, match="plays_ahead must be true or false"):
        opened(plays_ahead="yes")


def test_after_a_wait_with_nothing_that_fits_a_seat_is_asked_only_at_the_next_change():
    game, asks = opened(), []
    while game.table.now_ms < 450:
        asks += [game.table.now_ms] * (0 in game.asked)
        if game.table.now_ms == 300:
            game.play(1, EIGHT)
        game.advance()
    assert asks == [0, 400]


def test_a_late_seats_own_card_is_one_change():
    game, asks = opened(reflexes=["100ms,jitter=0", "100ms,jitter=0,lag=50"]), []
    game.play(1, EIGHT)
    while game.table.now_ms < 400:
        game.advance()
        asks += [game.table.now_ms] * (1 in game.asked)
    assert asks == [100]


def is_news(before, view):
    """By two views alone. Its own card changes its cards left, and anything else these."""
    own = view.cards_left != before.cards_left and "me" in [
        by for by, age in zip(view.changed_by, view.changed_ago_ms, strict=True) if not age
    ]
    others = (view.opponent_cards_left, view.side_pile) != (before.opponent_cards_left, before.side_pile)
    return own or others or view.came_back is not None or sum(view.seen) != sum(before.seen)


def test_asks_and_masks_follow_from_a_seats_own_views_alone():
    """So two games that have looked the same ask at the same moments, whatever is hidden in them."""
    rng, asks = random.Random(1), Counter()
    for _ in range(40):
        rules, both_reflexes, tick_ms = any_setting(rng)
        env = env_of((dataclasses.replace(rules, rounds_to_win=1), both_reflexes, tick_ms))
        observations, infos = env.reset(seed=rng.getrandbits(64))
        before, waited_at, keenness = env.view("player_0"), None, rng.choice([0.2, 0.9])
        while env.agents:
            view = env.view("player_0")
            waited_at = None if is_news(before, view) else waited_at
            is_due = waited_at is None or (bool(view.moves) and view.now_ms >= waited_at + 100)
            is_asked = is_due and not view.in_flight and not view.flip_in_ms
            assert env.unwrapped._state["asked"][0, 0] == is_asked
            if is_asked or rng.random() < 0.05:
                asks[is_asked, bool(view.moves)] += 1
                observation, mask = encode(view, "ahead")
                assert np.array_equal(observation, observations["player_0"])
                assert np.array_equal(mask, infos["player_0"]["action_mask"])
            first, second = (rng.choice(np.flatnonzero(infos[agent]["action_mask"])) for agent in AGENTS)
            first *= is_asked and rng.random() < keenness
            before, waited_at = view, view.now_ms if is_asked and not first else waited_at
            observations, _, _, _, infos = games.step(env, first, second)
    assert min(asks.values()) > 50


def seen_by_first_seat(setting, seed, deck, plays_ahead):
    """Tick by tick: its view, and then its mask and whether it is asked. Both seats choose by their views."""
    env = env_of(setting, {"player_0": "ahead" if plays_ahead else "relative", "player_1": "ahead"})
    _, infos = env.reset(seed=seed, options={"deck": deck})
    while env.agents and env.unwrapped._games.table().phase != "round_over":
        view, asked = env.view("player_0"), env.unwrapped._state["asked"][0].tolist()
        yield view, (infos["player_0"]["action_mask"].tolist(), asked[0])
        rng, actions = random.Random(view.now_ms), []
        for seat, agent in enumerate(AGENTS):
            allowed, luck = np.flatnonzero(infos[agent]["action_mask"]), rng.random()
            actions.append(allowed[int(luck * len(allowed))] if asked[seat] else 0)
        infos = games.step(env, *actions)[4]


@pytest.mark.parametrize("plays_ahead", [True, False])
def test_hidden_cards_change_no_view_mask_or_ask_until_a_card_shows(plays_ahead):
    rng, ticks_alike = random.Random(2), 0
    for _ in range(60):
        setting, seed, deck = any_setting(rng), rng.getrandbits(64), rng.sample(range(52), 52)
        other, (one, two) = list(deck), (rng.randrange(26, 31), rng.randrange(31, 46))
        other[one], other[two] = (
            other[two],
            other[one],
        )  # A card of the opponent's hand, and one of its stock.
        twins = (seen_by_first_seat(setting, seed, each, plays_ahead) for each in (deck, other))
        for (view, offer), (other_view, other_offer) in zip(*twins, strict=False):
            if view != other_view:
                shown = ("hand", "piles", "seen", "flip_in_ms", "came_back", "opponent_cards_left")
                assert any(getattr(view, name) != getattr(other_view, name) for name in shown)
                break
            assert offer == other_offer
            ticks_alike += 1
    assert ticks_alike > 1_000


@pytest.mark.parametrize("style", ["waits", "never plays a card that fits", "mashes"])
def test_every_game_ends_whatever_is_thrown_ahead(style):
    rng = random.Random(style)
    for _ in range(8):
        rules, both_reflexes, tick_ms = any_setting(rng)
        game = Game(rules, both_reflexes, rng.getrandbits(64), tick_ms=tick_ms)
        for _ in range(20_000):
            for seat in game.asked:
                fitting = game.view(seat).moves if style.startswith("never") else ()
                throws = [Move(slot, pile) for slot in range(5) for pile in (0, 1)]
                game.play(
                    seat,
                    None
                    if style == "waits"
                    else rng.choice([m for m in throws if m not in fitting] or [None]),
                )
            game.advance()
            if game.is_over:
                break
        assert game.is_over
        check_invariants(game._games.rows)


def test_a_replay_gives_back_every_view_and_ask_of_both_kinds_of_seat():
    rng = random.Random(3)
    for _ in range(15):
        rules, both_reflexes, tick_ms = any_setting(rng)
        kinds = rng.choice([(True, True), (True, False), (False, True)])
        game, made = Game(rules, both_reflexes, 5, tick_ms=tick_ms, plays_ahead=kinds), [[], []]
        while not game.is_over:
            for seat in game.asked:
                view = game.view(seat)
                move = decode(view, rng.choice(np.flatnonzero(encode(view, "ahead")[1])), "ahead")
                move = rng.choice([move, *view.moves])
                if game.table.phase != "round_over":
                    made[seat].append((view, move))
                game.play(seat, move)
            game.advance()
        replay = Replay.from_json(game.replay().to_json())
        assert tuple(player.plays_ahead for player in replay.players) == kinds
        assert [replay.decisions(0), replay.decisions(1)] == made


def test_only_a_replay_under_the_rule_needs_the_new_version():
    assert '"version":3' in opened().replay().to_json()
    plain = opened(Rules.preset("quick")).replay().to_json()
    assert '"version":1' in plain
    assert "ahead" not in plain
    with pytest.raises(InputError, match="plays_ahead is only for"):
        Replay.from_json(opened().replay().to_json().replace('"play_ahead":true', '"play_ahead":false'))


def test_the_ahead_encoding_counts_ranks_from_each_top():
    view = opened().view(0)  # It holds 7 9 A A A, and the tops are a 7 and a 4.
    allowed = {action: decode(view, action, "ahead") for action in np.flatnonzero(encode(view, "ahead")[1])}
    on_the_left, on_the_right = {1: SEVEN, 3: NINE, 8: ACE}, {17: Move(0, 1), 19: Move(1, 1), 24: Move(2, 1)}
    assert allowed == {0: None} | on_the_left | on_the_right
    assert decode(view, 2, "ahead") is None


@pytest.mark.parametrize(
    "changes", [{"plays_ahead": False}, {"rules": Rules()}, {"flip_in_ms": 500}, {"in_flight": NINE}]
)
def test_the_ahead_encoding_offers_no_throw_ahead_to_a_seat_that_may_not(changes):
    view = dataclasses.replace(opened().view(0), **changes)
    assert encode(view, "ahead")[1].tolist() == [1] + [0] * 26
    assert decode(view, 1, "ahead") is None


@pytest.mark.parametrize("kinds", [(True, True), (False, True)])
def test_where_ticks_are_skipped_a_seat_that_is_not_asked_can_only_wait(kinds):
    rules, reflexes = Rules(1, play_ahead=True), {"player_0": "hard", "player_1": "hard,lag=100"}
    batch = BatchEnv(1, reflexes, rules=rules, encoding="ahead", skip_idle=True, plays_ahead=kinds)
    env = SkipIdle(ReactionDelay(speed_env.parallel_env(rules, encoding="ahead"), reflexes))
    env.unwrapped._games.let_play_ahead(kinds)
    game, rng = Game(rules, reflexes, seed=4, plays_ahead=kinds), random.Random(4)
    (_, info), (_, infos), unasked = batch.reset(seed=4), env.reset(seed=4), 0
    while not game.is_over:
        actions = []
        for seat, agent in enumerate(AGENTS):
            assert info["asked"][0, seat] == infos[agent]["asked"] == (seat in game.asked)
            mask = encode(game.view(seat), "ahead")[1]
            offered = mask.tolist() if seat in game.asked else [1] + [0] * 26
            assert info["action_mask"][0, seat].tolist() == infos[agent]["action_mask"].tolist() == offered
            actions.append(rng.choice(np.flatnonzero(mask)))
            unasked += seat not in game.asked and actions[seat] > 0
            if seat in game.asked:
                game.play(seat, decode(game.view(seat), actions[seat], "ahead"))
        game.advance()
        info, infos = batch.step([actions])[4], games.step(env, *actions)[4]
    assert env.replay() == game.replay()
    assert unasked > 0


def test_a_batch_refuses_seats_that_play_ahead_with_an_encoding_that_cannot():
    with pytest.raises(InputError, match="needs encoding='ahead'"):
        BatchEnv(1, rules=RULES, plays_ahead=True)


def test_a_sampled_world_gives_the_view_back():
    game = opened(reflexes=SLOWER_AND_FASTER[::-1])
    game.play(0, SEVEN)
    game.advance()
    world = Game.from_view(game.view(0), random.Random(1))
    assert (world.view(0), world.asked[0]) == (game.view(0), 0)
