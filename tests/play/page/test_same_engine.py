"""The page's copy of the engine, the bots and the window's judgement, held to the Python."""

import itertools
import random
from collections import Counter
from typing import get_args

import numpy as np
import pytest

from speed_agents import load
from speed_agents.driver.live import LiveMatch
from speed_env import Move, Replay
from speed_env.encodings import decode, encode
from speed_env.painter.html.frames import frame_of
from speed_env.painter.theme import CORAL
from speed_env.rules import stored_form
from speed_env.table import EventKind
from speed_play.coach.presses import PressJudge
from speed_play.common import guide
from speed_play.common.cues import Cues
from speed_play.common.hints import best_move
from tests.play.page.in_node import in_node, plain
from tests.play.page.twin_games import TwinGames, random_rules, scripted_players, trained_players

_LONG = [
    pytest.param(range(start, start + 750), marks=pytest.mark.long) for start in range(1_000, 4_000, 750)
]


def differing(twins):
    pairs = zip(
        in_node("return given.games.map(played)", twins.data, games=twins.games), twins.expected, strict=True
    )
    return [(ours, theirs) for ours, theirs in pairs if ours != theirs]


def kinds_in(twins):
    return Counter(event[0] for game in twins.expected for event in game["events"])


@pytest.mark.parametrize("seeds", [range(100), *_LONG])
def test_seeded_games_with_random_presses_give_the_same_throws_and_events(seeds):
    twins, players = TwinGames(), scripted_players()
    for seed in seeds:
        twins.add_random(seed, players)
    for ours, theirs in differing(twins)[:1]:
        assert ours == theirs
    assert set(get_args(EventKind)) - set(kinds_in(twins)) == {"throw", "missed", "forced"}


@pytest.mark.parametrize("seeds", [range(40), pytest.param(range(1_000, 1_400), marks=pytest.mark.long)])
def test_games_against_networks_are_the_same_but_for_a_rare_tie(seeds):
    twins, players = TwinGames(), trained_players()
    for seed in seeds:
        twins.add_random(seed, players)
    assert len(differing(twins)) <= 1
    assert kinds_in(twins)["forced"] > 20


_DECISIONS = """
return given.games.map(({players, presses, end, ...deal}) => {
  const opponent = opponentOf(players[1]), bot = botOf(opponent), decisions = [];
  const choose = (sight) => {
    const move = bot.choose(sight);
    decisions.push([[...observationOf(sight, DATA.policies[opponent.policy].parts)], move]);
    return move;
  };
  const match = new Match(deal, [null, {...bot, choose}]);
  while (match.game.now < 15000 && match.game.phase !== "over") {
    const [move] = movesOf(match.game, 0);
    if (move && match.game.now % 370 === 0) match.play(0, move);
    match.tick();
  }
  const {now, phase, winner} = match.game, isOver = phase === "over";
  return {decisions, throws: match.throws.sort((a, b) => a[0] - b[0] || a[1] - b[1]), end_ms: now,
    ending: isOver ? (winner === null ? "drawn" : "won") : "unfinished", winner: isOver ? winner : null};
});
"""


def test_a_network_sees_the_same_numbers_and_takes_a_best_action_at_every_decision():
    twins, players, rng = TwinGames(), trained_players(), random.Random(1)
    replays = [
        twins.add([None, each], random_rules(rng), 7 + place, rng=rng) for place, each in enumerate(players)
    ]
    checked = 0
    for player, replay, game in zip(
        players, replays, in_node(_DECISIONS, twins.data, games=twins.games), strict=True
    ):
        decisions, network = game.pop("decisions"), player.policy
        game["throws"] = tuple(map(type(replay.throws[0])._make, game["throws"]))
        views = [view for view, _ in Replay(**vars(replay) | game).decisions(1)]
        assert len(decisions) - len(views) in (0, 1)  # A wait on the last tick is in no replay.
        for view, (observation, move) in zip(views, decisions, strict=False):
            expected, mask = encode(view, network.encoding.name)
            np.testing.assert_allclose(observation, expected, atol=1e-6)
            scores = np.where(mask | (not network.masked), network.scores(expected[None])[0], -np.inf)
            best = np.flatnonzero(scores > scores.max() - 1e-4)
            chosen = Move(*move) if move and view.hand[move[0]] is not None else None
            assert chosen in [decode(view, action, network.encoding.name) for action in best]
            checked += 1
    assert checked > 400


@pytest.mark.parametrize("rounds", [20, pytest.param(500, marks=pytest.mark.long)])
def test_the_pages_champion_wins_the_same_rounds_against_hard(rounds):
    twins, players = TwinGames(), [load("champion-2"), load("hard")]
    for seed in range(rounds):
        twins.add(players[:: 1 if seed % 2 else -1], "quick", seed)
    assert len(differing(twins)) <= 1


_AT_THE_TABLE = """
return given.games.map(({terms, presses, end}) => {
  const local = new LocalGame(freshGame(termsFor(terms.opponent, terms))), {game, people} = local, told = [];
  const cues = new Cues(people), guide = new Guide();
  const runTo = (time) => {
    while (game.now < time) {
      const frame = local.frameOf(local.tick());
      if (terms.kind === "guided") guide.follow(frame, game.now);
      if (!frame.events.length) continue;
      const {sounds, callouts} = cues.of(frame);
      const hints = people.map((seat) => bestMove(game.rules, frame, seat, frame.seats[seat].moves));
      told.push([frame, [...sounds], callouts, hints, guide.words, guide.marks.map(({move}) => move)]);
    }
  };
  for (const [time, seat, slot, pile, held] of presses) {
    runTo(time);
    told.push(local.press({seat, slot, pile, held}));
  }
  runTo(end);
  return {told, presses: local.notes.tries.map(({presses}) => presses), replay: local.replay()};
});
"""


def at_the_windows_table(seed):
    """What the window's own judge, cues, hints and guide make of random presses."""
    rng = random.Random(seed)
    is_guided, is_strict = seed % 6 == 0, seed % 6 == 1
    name = "guide" if is_guided else rng.choice([None, "easy", "hard", "expert"])
    rules, people = guide.RULES if is_guided else random_rules(rng), (0,) if name else (0, 1)
    opponent = guide.player() if is_guided else name and load(name)
    match = LiveMatch([None, opponent], rules, seed, guide.DECK if is_guided else None)
    judge, cues, teacher, told, presses = PressJudge(), Cues(people), guide.Guide(), [], []
    match.advance_to(0)
    table = match.table
    while table.phase != "over" and match.now_ms < 20_000:
        now_ms = match.now_ms
        for seat in people if now_ms % 50 == 0 and table.phase != "round_over" else ():
            if rng.random() < (0.2 if table.seats[seat].moves else 0.04):
                slot, pile = rng.choice([*table.seats[seat].moves, (rng.randrange(5), rng.choice([0, None]))])
                presses.append([now_ms, seat, slot, pile, held := rng.choice([0, 300])])
                table, verdict = match.table, "void"
                if table.seats[seat].hand[slot] is not None and not judge.is_locked(table, seat):
                    verdict, move = judge.judge(table, seat, slot, pile, held)
                if verdict == "right":
                    match.play(seat, move)
                if verdict == "wrong" and is_strict:
                    judge.lock(table, seat)
                told.append(verdict)
        events = [event for event in match.advance_to(now_ms + 10) if event.kind != "throw"]
        if events or is_guided:
            judge.follow(table, events)
            table = match.table
        if is_guided:
            teacher.follow(events, table)
        if events:
            sounds = [each for each in cues.sounds(events, table, table.now_ms) if each != "count"]
            callouts = [
                (each.seat, each.text, "bad" if each.colour == CORAL else "good") for each in cues.callouts
            ]
            hints = [best_move(match.view(seat), table.seats[seat].moves) for seat in people]
            words = [teacher.messages(table).get(seat, "") for seat in (0, 1)]
            marks = [(mark.slot, mark.pile) for mark in teacher.marks()]
            told.append([frame_of(table, events, (True, not name)), sounds, callouts, hints, words, marks])
    terms = {"opponent": name, "rules": stored_form(rules), "seed": seed, "isStrict": is_strict}
    game = {
        "terms": terms | {"kind": "guided" if is_guided else "free"},
        "presses": presses,
        "end": match.now_ms,
    }
    return game, plain({"told": told, "presses": judge.presses}), match.replay()


def test_frames_verdicts_sounds_hints_the_guide_and_the_replay_are_the_windows():
    games, expected, replays = zip(*map(at_the_windows_table, range(18)), strict=True)
    for ours, theirs, replay in zip(in_node(_AT_THE_TABLE, games=games), expected, replays, strict=True):
        saved = Replay.from_json(ours.pop("replay"))
        assert ours == theirs
        assert [each.reflexes for each in saved.players] == [each.reflexes for each in replay.players]
        assert vars(saved) | {"players": None} == vars(replay) | {"players": None}
    verdicts = (
        each for each in itertools.chain(*(game["told"] for game in expected)) if isinstance(each, str)
    )
    assert set(verdicts) == {"right", "late", "wrong", "void"}
