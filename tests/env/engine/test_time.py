"""Reflexes, delayed observations and skipped ticks."""

import numpy as np
import pytest

import speed_env
from speed_env import InputError, Move, Reflexes, Rules
from speed_env.wrappers import DictObservation, ObservationDelay, ReactionDelay, SkipIdle
from tests import games
from tests.games import AGENTS, action, dealt, step, wait_until

ME = "player_0"
STEADY = "300ms,chain=100,jitter=0"


def test_a_card_lands_after_the_reaction_time_and_counts_as_in_hand_until_then():
    env = dealt(games.TWO_RUNS, reflexes=STEADY)
    infos = step(env, action(0, 0))[4]
    assert infos[ME]["action_mask"].tolist() == [1] + [0] * 10
    wait_until(env, 290)
    view = env.view(ME)
    assert (view.in_flight, view.in_flight_ms, view.cards_left, view.piles) == (Move(0, 0), 290, 20, (13, 7))
    step(env)
    assert (env.view(ME).in_flight, env.view(ME).piles, env.view(ME).just_landed) == (None, (1, 7), True)


@pytest.mark.parametrize(("chosen_ms", "lands_ms"), [(300, 400), (310, 610)])
def test_only_a_play_chosen_on_the_landing_tick_is_a_chain(chosen_ms, lands_ms):
    env = dealt(games.TWO_RUNS, reflexes=STEADY)
    step(env, action(0, 0))
    wait_until(env, chosen_ms)
    step(env, action(1, 0))
    assert env.replay().throws[-1].lands_ms == lands_ms


def test_the_opponents_card_in_flight_is_not_seen():
    env, quiet = dealt(games.TWO_RUNS, reflexes=STEADY), dealt(games.TWO_RUNS, reflexes=STEADY)
    assert np.array_equal(step(env, action(0, 0))[0]["player_1"], step(quiet)[0]["player_1"])


def test_a_card_that_no_longer_fits_comes_back_and_earns_no_chain():
    env = dealt(games.COLLISION, reflexes=STEADY)
    step(env, 0, action(0, 0))
    step(env, action(0, 0))
    wait_until(env, 310)
    assert (env.view(ME).hand[0], env.view(ME).in_flight, env.view(ME).just_landed) == (5, None, False)


def test_a_card_thrown_ahead_of_its_chance_comes_back_although_it_fits_on_landing():
    env = dealt(games.TWO_RUNS, reflexes={ME: STEADY, "player_1": "0ms"})
    step(env, action(0, 1))  # An ace at the 7, which the opponent runs up to a king.
    for played in range(6):
        step(env, 0, action(played % 5, 1))
    wait_until(env, 300)
    assert (env.view(ME).cards_left, Move(0, 1) in env.view(ME).moves) == (20, True)


def test_a_flip_calls_back_a_card_thrown_ahead_of_it():
    env = dealt(games.COLLISION, "classic", reflexes=STEADY)
    wait_until(env, 1400)
    step(env, action(0, 0))
    wait_until(env, 1500)
    assert (env.view(ME).in_flight, env.view(ME).moves) == (None, (Move(0, 0),))


def delays_drawn(reflexes, episodes):
    env = SkipIdle(ReactionDelay(speed_env.parallel_env(Rules(rounds_to_win=1)), reflexes))
    delays = []
    for seed in range(episodes):
        games.play_lowest(env, env.reset(seed=seed)[1])
        delays += [throw.lands_ms - throw.chosen_ms for throw in env.replay().throws]
    return np.array(delays)


def test_uniform_delays_fill_the_jitter_around_the_mean():
    delays = delays_drawn(Reflexes(500), 60)
    assert (delays.min(), delays.max()) == (400, 600)
    assert delays.mean() == pytest.approx(500, abs=4)


def test_lognormal_delays_have_a_long_tail_up_to_the_cap():
    delays = delays_drawn(Reflexes(500, jitter=0.5, spread="lognormal"), 100)
    assert delays.mean() == pytest.approx(500, rel=0.03)
    assert delays.std() == pytest.approx(250, rel=0.08)
    assert (np.median(delays) < 470, delays.max()) == (True, 1500)


@pytest.mark.parametrize("lag_ms", [10, 100, 730])
def test_observation_delay_shows_the_table_of_that_long_ago_with_the_present_hand(lag_ms):
    def wrapped():
        return ReactionDelay(speed_env.parallel_env(Rules(rounds_to_win=1)), "hard")

    real, delayed = wrapped(), ObservationDelay(wrapped(), {ME: 0, "player_1": lag_ms}, shows_own_plays=False)
    _, infos = real.reset(seed=4)
    delayed.reset(seed=4)
    own = ("now_ms", "hand", "cards_left", "in_flight", "in_flight_ms", "just_landed", "came_back")
    history = [vars(real.view("player_1"))]
    while real.agents:
        actions = {agent: games.lowest_play(infos[agent]["action_mask"]) for agent in AGENTS}
        infos, delayed_infos = real.step(actions)[4], delayed.step(actions)[4]
        history.append(vars(real.view("player_1")))
        then, seen = history[max(0, len(history) - 1 - lag_ms // 10)], delayed.view("player_1")
        fitting = [Move(s, p) for s in range(5) for p in (0, 1) if seen.fits(seen.hand[s], seen.piles[p])]
        moves = () if seen.in_flight else tuple(fitting)
        assert vars(seen) == {**then, **{name: history[-1][name] for name in own}, "moves": moves}
        assert np.flatnonzero(delayed_infos["player_1"]["action_mask"]).tolist() == [
            0,
            *(m.action for m in moves),
        ]
        assert delayed.view(ME) == real.view(ME)
    assert len(history) > 500


@pytest.mark.parametrize(
    ("shows_own_plays", "piles", "moves"), [(False, (13, 7), ((0, 1),)), (True, (1, 7), ((0, 1), (1, 0)))]
)
def test_a_delayed_seat_sees_its_own_card_on_the_pile_unless_that_is_switched_off(
    shows_own_plays, piles, moves
):
    env = ObservationDelay(speed_env.parallel_env("quick"), 50, shows_own_plays=shows_own_plays)
    env.reset(options={"deck": games.TWO_RUNS})
    step(env, action(0, 0), action(0, 1))
    assert (env.view(ME).piles, env.view(ME).moves, sum(env.view(ME).seen)) == (
        piles,
        moves,
        2 + shows_own_plays,
    )
    wait_until(env, 70)
    assert (env.view(ME).piles, sum(env.view(ME).seen)) == ((1, 8), 4)
    assert env.view(ME).changed_ago_ms == (60 if shows_own_plays else 10, 10)


def test_a_seat_that_sees_one_tick_late_wins_nearly_half_its_rounds():
    env = ReactionDelay(speed_env.parallel_env(Rules(rounds_to_win=1)), "hard")
    env = SkipIdle(ObservationDelay(env, {ME: 10, "player_1": 0}))
    results = [games.play_lowest(env, env.reset(seed=seed)[1])[-1][1][ME] for seed in range(200)]
    assert 0.37 < (1 + np.mean(results)) / 2 < 0.57


def test_a_play_on_a_delayed_table_must_still_fit_the_real_one():
    env = ObservationDelay(speed_env.parallel_env("quick"), 100)
    env.reset(options={"deck": games.COLLISION})
    step(env, 0, action(0, 0))
    assert env.view(ME).moves == (Move(0, 0),)
    step(env, action(0, 0))
    assert env.view(ME).cards_left == 20


def test_skip_idle_asks_again_100_ms_after_a_wait_or_when_the_table_changes():
    env = SkipIdle(ReactionDelay(speed_env.parallel_env(), "150ms,jitter=0"))
    _, infos = env.reset(options={"deck": games.TWO_RUNS})
    asked = [(env.view(ME).now_ms, infos[ME]["asked"])]
    for second in (action(0, 1), 0, 0):
        infos = step(env, 0, second)[4]
        asked.append((env.view(ME).now_ms, infos[ME]["asked"]))
    assert asked == [(1500, True), (1600, True), (1650, True), (1750, True)]
    assert infos[ME]["elapsed_ms"] == 100


def test_skip_idle_reports_a_game_that_ends_before_anyone_is_asked():
    env = SkipIdle(speed_env.parallel_env("quick"))
    env.reset(options={"deck": games.DEAD_TABLE})
    assert step(env)[1:3] == (games.WAIT, dict.fromkeys(AGENTS, True))


@pytest.mark.parametrize(
    "wrap",
    [
        lambda env: ReactionDelay(ObservationDelay(env, 10), "hard"),
        lambda env: ReactionDelay(SkipIdle(env), "hard"),
        lambda env: ObservationDelay(SkipIdle(env), 10),
        lambda env: ReactionDelay(ReactionDelay(env, "hard"), "easy"),
        lambda env: SkipIdle(DictObservation(env)),
    ],
)
def test_wrappers_in_another_order_are_refused(wrap):
    with pytest.raises(InputError, match="ReactionDelay, ObservationDelay, SkipIdle"):
        wrap(speed_env.parallel_env())


def test_a_hold_limit_below_a_seats_longest_delay_is_refused():
    rules = Rules(hold_limit_ms=1080)
    ReactionDelay(speed_env.parallel_env(rules), "easy")
    with pytest.raises(InputError, match=r"1,080.*player_1 \(1,800 ms\)"):
        ReactionDelay(speed_env.parallel_env(rules), {ME: "easy", "player_1": "quick-easy"})
    with pytest.raises(InputError, match=r"player_0 \(1,090 ms\)"):
        ObservationDelay(ReactionDelay(speed_env.parallel_env(rules), "easy"), 10)
    with pytest.raises(InputError, match="hold_limit_ms"):
        speed_env.BatchEnv(2, "quick-easy", rules=rules)
