import random
from collections import Counter

import pytest

import speed_env
from speed_env import Reflexes, Rules
from speed_env.wrappers import ReactionDelay
from tests import games
from tests.games import AGENTS
from tests.referee import Referee

# How often a seat that is asked plays, and how often any seat throws blindly, on a tick.
STYLES = [(1, 0), (1, 0), (0.5, 0.02), (0.1, 0.3), (0.02, 0)]


def compare_game(rules, both_reflexes, tick_ms, seed, rng, deck=None, styles=None, opted_in=(False, False)):
    """Play one game on the env and on the referee, and hold their views together. Gives the referee."""
    env = ReactionDelay(speed_env.parallel_env(rules, tick_ms), dict(zip(AGENTS, both_reflexes, strict=True)))
    env.unwrapped._games.let_play_ahead(opted_in)
    _, infos = env.reset(seed=seed, options={"deck": deck})
    referee = Referee(
        vars(rules),
        [vars(reflexes) for reflexes in both_reflexes],
        tick_ms,
        seed,
        deck=deck,
        opted_in=opted_in,
    )
    styles = styles or [rng.choice(STYLES) for _ in AGENTS]
    public = [
        {"rules": rules, "reflexes": both_reflexes[seat], "opponent_reflexes": both_reflexes[1 - seat]}
        for seat in (0, 1)
    ]
    while not referee.over:
        is_news = any(referee.now in change.shown for change in referee.changes[-3:])
        if is_news or referee.now in referee.put_at or referee.round_over or rng.random() < 0.03:
            for seat, agent in enumerate(AGENTS):
                assert vars(env.view(agent)) == referee.view(seat) | public[seat], f"seed {seed}"
        choices = [choose(referee, seat, infos[AGENTS[seat]], styles[seat], rng) for seat in (0, 1)]
        if rules.play_ahead:
            asked = [referee.is_asked(seat) for seat in (0, 1)]
            assert env.unwrapped._state["asked"][0].tolist() == asked, f"seed {seed}"
            for seat in (0, 1):
                if asked[seat]:
                    referee.wait(seat)  # A throw takes this back.
        referee.tick(choices)
        _, rewards, ended, _, infos = games.step(env, *(games.action(*c) if c else 0 for c in choices))
        assert ended["player_0"] == referee.over, f"seed {seed}"
    assert vars(env.view("player_0")) == referee.view(0) | public[0]
    assert list(rewards.values()) == {0: [1, -1], 1: [-1, 1], None: [0, 0]}[referee.winner]
    tally = env.unwrapped._games.states["players"]["tally"][0]
    for count in ("races_lost", "misplays", "thrown_ahead", "landed_ahead"):
        assert tally[count].tolist() == getattr(referee, count), f"seed {seed}"
    return referee


def choose(referee, seat, info, style, rng):
    keenness, blindness = style
    if rng.random() < blindness:
        return rng.randrange(5), rng.randrange(2)
    if sum(info["action_mask"].tolist()) > 1 and rng.random() < keenness:
        return rng.choice(referee.seen_plays(seat))
    return None


def test_engine_and_referee_agree_on_random_rules_reflexes_and_choices():
    rng, notes = random.Random(0), Counter()
    for _ in range(500):
        notes.update(compare_game(*games.random_setting(rng), rng.getrandbits(64), rng).notes)
    assert min(notes[note] for note in ("collision", "forced", "reshuffle", "odd card")) >= 10


def test_engine_and_referee_agree_under_lag():
    rng, notes = random.Random(0), Counter()
    for _ in range(150):
        notes.update(compare_game(*games.random_setting(rng, lags=True), rng.getrandbits(64), rng).notes)
    assert min(notes[note] for note in ("forced", "reshuffle")) >= 10


def test_engine_and_referee_agree_on_playing_ahead_and_on_who_is_asked():
    rng, notes = random.Random(0), Counter()
    for _ in range(120):
        setting = games.random_setting(rng, lags=rng.random() < 0.6, play_ahead=True)
        opted_in, styles = [rng.random() < 0.7 for _ in AGENTS], [rng.choice(STYLES[1:]) for _ in AGENTS]
        notes.update(compare_game(*setting, rng.getrandbits(64), rng, styles=styles, opted_in=opted_in).notes)
    assert min(notes[note] for note in ("landed ahead", "landed unasked", "forced", "reshuffle")) >= 10


@pytest.mark.parametrize("preset", ["classic", "quick"])
def test_engine_and_referee_agree_on_the_presets_at_the_default_tick(preset):
    rng = random.Random(preset)
    both_reflexes = [Reflexes.parse("hard"), Reflexes.parse("normal")]
    winners = [compare_game(Rules.preset(preset), both_reflexes, 10, seed, rng).winner for seed in range(15)]
    assert set(winners) == {0, 1}


@pytest.mark.parametrize("rounds_to_win", [1, 2])
@pytest.mark.parametrize("preset", ["classic", "quick"])
@pytest.mark.parametrize(
    ("deck", "note"),
    [(games.DEAD_TABLE, "dead table"), (games.ODD_CARD, "odd card"), (games.COLLISION, "collision")],
)
def test_engine_and_referee_agree_on_built_decks(deck, note, preset, rounds_to_win):
    rules, both_reflexes = Rules.preset(preset, rounds_to_win=rounds_to_win), [Reflexes(100, jitter=0)] * 2
    for seed in range(8):
        lagged = [Reflexes(100, jitter=0, lag_ms=200, lag_jitter=seed % 2)] * 2
        compare_game(rules, lagged, 100, seed, random.Random(seed), deck, [(1, 0)] * 2)
        assert (
            note
            in compare_game(rules, both_reflexes, 100, seed, random.Random(seed), deck, [(1, 0)] * 2).notes
        )


def test_engine_and_referee_agree_on_two_last_cards():
    for seed in range(20):
        env = games.dealt(games.TWO_RUNS, seed=seed)
        referee = Referee(vars(env.rules), [vars(Reflexes(0))] * 2, 10, seed, deck=games.TWO_RUNS)
        for played in range(20):
            referee.tick([(played % 5, 0), (played % 5, 1)])
            rewards = games.step(env, games.action(played % 5, 0), games.action(played % 5, 1))[1]
        assert referee.notes == ["last cards"]
        assert rewards[AGENTS[referee.winner]] == 1
        assert vars(env.view("player_1")).items() >= referee.view(1).items()
