import threading
from contextlib import closing

import pytest

from speed_agents import Bot, Move, load
from speed_agents.driver.live import LiveMatch
from speed_agents.evaluation import play_pairs
from speed_env import InputError, Replay, Rules
from tests import games


class Random(Bot):
    def choose(self, view):
        return self.rng.choice([None, *view.moves])


def finish(match, frame_ms):
    events, clock = [], match.now_ms
    while match.table.phase != "over":
        clock += frame_ms
        events += match.advance_to(clock)
    return events


@pytest.mark.parametrize("frame_ms", [6.9, 33, 2500])
@pytest.mark.parametrize("first", ["hard", Random])
def test_a_live_match_is_the_drivers_game_at_any_frame_rate(first, frame_ms):
    players = [load(first), load("normal")]
    with closing(LiveMatch(players, seed=1, patience_s=None)) as match:
        events = finish(match, frame_ms)
    assert match.replay() == play_pairs(*players, Rules(), 1, range(1), logged=range(1)).replay()
    assert sorted(map(repr, events)) == sorted(map(repr, match.replay().timeline().events))


def test_a_persons_card_lands_on_the_next_tick_and_is_never_forced():
    match = LiveMatch([None, None], "quick", deck=games.TWO_RUNS)
    match.advance_to(60_000)
    assert match.table.seats[0].cards_left == 20
    assert [match.play(0, Move(0, 0)), match.play(0, Move(1, 0))] == [True, False]
    assert [(event.kind, event.at_ms) for event in match.advance_to(60_010)] == [
        ("throw", 60_000),
        ("land", 60_010),
    ]
    assert Replay.from_json(match.replay().to_json()).ending == "unfinished"
    with pytest.raises(InputError, match="slot"):
        match.play(0, Move(5, 0))


@pytest.mark.parametrize(("answers_ms", "lands_ms"), [(200, 300), (700, 710)])
def test_a_slow_policy_is_late_only_if_it_thinks_past_its_reaction_time(answers_ms, lands_ms):
    may_answer = threading.Event()

    class Slow(Bot):
        def choose(self, view):
            may_answer.wait()
            return view.moves[0]

    with closing(LiveMatch([None, load(Slow).at("300ms,jitter=0")], "quick", deck=games.TWO_RUNS)) as match:
        match.advance_to(answers_ms)
        may_answer.set()
        while match.table.seats[1].flight is None:
            match.advance_to(answers_ms)
        match.advance_to(1000)
    replay = Replay.from_json(match.replay().to_json())
    assert (replay.throws[0].chosen_ms, replay.throws[0].lands_ms) == (0, lands_ms)


@pytest.mark.parametrize("error", [ZeroDivisionError("oops"), SystemExit("oops")])
def test_a_policy_that_crashes_forfeits(error):
    class Crashing(Bot):
        def choose(self, view):
            raise error

    with closing(LiveMatch([load("easy"), load(Crashing)], seed=1, patience_s=None)) as match:
        assert finish(match, 16)[-1].kind == "game_over"
    assert f"{type(error).__name__}: oops" in match.failure
    replay = Replay.from_json(match.replay().to_json())
    assert (replay.ending, replay.winner) == ("forfeit", 0)


def test_the_opponent_can_be_changed_in_mid_game():
    match = LiveMatch([None, load("easy@900ms,jitter=0")], "quick", deck=games.TWO_RUNS)
    match.advance_to(100)
    match.set_player(1, load("hard@200ms,jitter=0"))
    match.advance_to(1200)
    assert [throw.lands_ms for throw in Replay.from_json(match.replay().to_json()).throws] == [
        900,
        1100,
        1300,
    ]


def test_a_late_card_needs_a_tick_on_which_the_table_was_seen():
    match = LiveMatch([None, None], "quick", deck=games.TWO_RUNS)
    seen = match.snapshot()
    match.advance_to(100)
    for chosen_ms, lands_ms in ((110, 200), (55, 200), (50, 40)):
        with pytest.raises(InputError, match="_ms must be"):
            match.play_late(0, Move(0, 0), seen, chosen_ms, lands_ms)
    assert [match.play_late(seat, Move(0, seat), seen, 50, at) for seat, at in ((0, 70), (1, 200))] == [
        110,
        200,
    ]
