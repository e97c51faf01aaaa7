"""The compiled loop. A station is one game with its two seats' strategies."""

from typing import Annotated, Protocol

from speed_agents.driver.strategies import choose
from speed_env.engine.chance import POLICY, mix, stream
from speed_env.engine.clock import act, forfeit, is_asked, next_ask, next_event, run_tick, start_game
from speed_env.engine.jit import compiled, entry_point, inlined
from speed_env.engine.log import note_throw
from speed_env.engine.sight import SLOTS, decode, encode, lead, look, result
from speed_env.engine.state import (
    NEVER,
    OVER,
    Array,
    Body,
    Flag,
    Float,
    Game,
    Int,
    Sight,
    Small,
    dtype_of,
)

# In place of a scripted strategy's number.
HANDED_OUT = -1  # The loop stops, and Python answers.
NOT_ASKED = -2  # A person, or a policy that is still thinking.

FORFEIT = -1  # In place of an action.

# In place of the seat that answers.
START, NOBODY = -1, -2


class Lineup(Protocol):
    bodies: Annotated[Array, Body, 2]
    strategies: Annotated[Array, "i4", 2]
    players: Annotated[Array, "i4", 2]  # places in the driver's list


class Station(Protocol):
    game: Game
    next_lineup: Lineup  # takes its seats at the next deal
    strategies: Annotated[Array, "i4", 2]
    players: Annotated[Array, "i4", 2]
    waiting: Annotated[Array, "i1", 2]  # for an answer from Python
    is_logged: Flag
    is_fresh: Flag  # dealt since the learner last acted
    next_at: Int  # the next tick at which anything happens or a seat is asked
    stepped_at: Int  # when the learner last acted
    stepped_lead: Int


class Report(Protocol):
    """What a learner's step came to."""

    reward: Float
    elapsed_ms: Int
    opponent: Int
    ended: Flag
    result: Small


STATION = dtype_of(Station)
REPORT = dtype_of(Report)


@compiled
def take_seats(station: Station, deck: Array) -> None:
    for seat in range(2):
        body, wanted = station.game.players[seat].body, station.next_lineup.bodies[seat]
        body.reaction_ms, body.chain_ms, body.jitter = wanted.reaction_ms, wanted.chain_ms, wanted.jitter
        body.lognormal, body.is_person = wanted.lognormal, wanted.is_person
        station.strategies[seat] = station.next_lineup.strategies[seat]
        station.players[seat] = station.next_lineup.players[seat]
    start_game(station.game, deck)
    station.is_fresh = True


@compiled
def answer(station: Station, seat: int, action: int, log: Array) -> None:
    if action == FORFEIT:
        forfeit(station.game, seat)
    elif act(station.game, seat, action, True) and station.is_logged:
        note_throw(log, station.game, seat)


@compiled
def play_on(station: Station, until: int, sight: Sight, log: Array) -> None:
    """Advance until the game ends, a seat waits for Python, or the clock reaches `until`."""
    game = station.game
    while True:
        next_at = NEVER
        for seat in range(2):
            strategy = station.strategies[seat]
            asked = strategy != NOT_ASKED and is_asked(game, game.players[seat])
            station.waiting[seat] = asked and strategy == HANDED_OUT
            if asked and strategy >= 0:
                look(game, seat, sight)
                answer(station, seat, choose(strategy, sight, game.setup, stream(game, POLICY + seat)), log)
            if strategy != NOT_ASKED:
                next_at = min(next_at, next_ask(game, game.players[seat]))
        station.next_at = min(next_at, next_event(game))
        if station.waiting[0] or station.waiting[1] or game.phase == OVER or game.now >= until:
            return
        run_tick(game, min(station.next_at, until))


@entry_point
def advance(
    stations: Array,
    tables: Array,
    seat: int,
    actions: Array,
    until: int,
    deck: Array,
    scratch: Array,
    log: Array,
) -> None:
    """At each of the tables: deal, or take a seat's answer, or neither; then play on."""
    for place in range(len(tables)):
        station: Station = stations[tables[place]]
        if seat == START:
            take_seats(station, deck)
        elif seat != NOBODY:
            answer(station, seat, actions[place], log)
        play_on(station, until, scratch[0], log)


@entry_point
def gather(stations: Array, tables: Array, seat: int, sights: Array, streams: Array) -> None:
    """The seat's sight at each of the tables, and the key of its policy's randomness in that game."""
    for place in range(len(tables)):
        game: Game = stations[tables[place]].game
        look(game, seat, sights[place])
        streams[place] = mix(mix(game.episode_key, -1), POLICY + seat)


@entry_point
def step_learners(
    stations: Array,
    tables: Array,
    seat: int,
    actions: Array,
    encoding: int,
    shaping: float,
    deck: Array,
    scratch: Array,
    log: Array,
    reports: Array,
    observations: Array,
    masks: Array,
    final_observations: Array,
) -> tuple[int, int]:
    """Like `advance`, up to the next choice of the learner in seat 0, whose observation it writes.

    With room for final observations, a game that ends is dealt again at once; without, in place of the
    learner's next action. Gives the number of tables that wait for the opponent, and of final observations.
    """
    sight: Sight = scratch[0]
    unfinished = ended = 0
    for place in range(len(tables)):
        table = tables[place]
        station: Station = stations[table]
        game, report = station.game, reports[table]
        if seat == START or (seat == 0 and report.ended and not final_observations.size):
            game.episode += seat != START
            take_seats(station, deck)
            report.reward = report.elapsed_ms = report.result = 0
            report.ended = False
        else:
            action = actions[place]
            if seat == 0:
                # The first step also answers for the cards shed before the learner's first choice.
                station.stepped_at, station.stepped_lead = game.now, 0 if station.is_fresh else lead(game)
                station.is_fresh = False
                if encoding != SLOTS:
                    look(game, seat, sight)
                    action = decode(sight, encoding, action)
            answer(station, seat, action, log)
        while True:
            play_on(station, NEVER, sight, log)
            if station.waiting[1]:
                unfinished += 1
                break
            look(game, 0, sight)
            encode(sight, encoding, observations[table], masks[table])
            # A game that ends before the learner's first choice is reported on its first step.
            if station.is_fresh or not report_step(station, shaping, report) or not final_observations.size:
                break
            ended += 1
            for index in range(observations.shape[1]):
                final_observations[table, index] = observations[table, index]
            game.episode += 1
            take_seats(station, deck)
    return unfinished, ended


@inlined
def report_step(station: Station, shaping: float, report: Report) -> bool:
    game = station.game
    report.ended = game.phase == OVER
    report.result = result(game) if report.ended else 0
    report.reward = report.result + shaping * (lead(game) - station.stepped_lead)
    report.elapsed_ms = game.now - station.stepped_at
    report.opponent = station.players[1]
    return report.ended
