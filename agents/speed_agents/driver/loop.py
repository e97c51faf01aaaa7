"""The compiled loop, over a row for each game with its two seats' strategies."""

from typing import Annotated, Protocol

from speed_agents.policies.strategies import scripted_action
from speed_agents.policy import FORFEIT
from speed_env.engine import lag
from speed_env.engine.chance import POLICY, mix
from speed_env.engine.clock import (
    act,
    draw_reflexes,
    forfeit,
    next_ask,
    next_event,
    run_tick,
    start_game,
)
from speed_env.engine.encode import decode, encode, encode_slots
from speed_env.engine.jit import compiled, entry_point, inlined
from speed_env.engine.lag import history_of
from speed_env.engine.log import note_throw
from speed_env.engine.rewards import lead, result, reward_since
from speed_env.engine.sight import look, look_at_cards
from speed_env.engine.simd import new_sight
from speed_env.engine.state import (
    NEVER,
    OVER,
    Flag,
    Float,
    GameState,
    History,
    Int,
    ReflexState,
    Small,
    dtype_of,
)
from speed_env.support.arrays import Array

# In place of a scripted strategy's number.
HANDED_OUT = -1  # The loop stops, and Python answers.
NOT_ASKED = -2  # A person, or a policy that is still thinking.

# In place of the seat that answers.
START, NOBODY = -1, -2


class Lineup(Protocol):
    reflexes: Annotated[Array, ReflexState, 2]
    strategies: Annotated[Array, "i4", 2]
    players: Annotated[Array, "i4", 2]  # places in the driver's list
    plays_ahead: Annotated[Array, "i1", 2]


class SeatedGame(Protocol):
    game: GameState
    next_lineup: Lineup  # takes its seats at the next deal
    strategies: Annotated[Array, "i4", 2]
    players: Annotated[Array, "i4", 2]
    waiting: Annotated[Array, "i1", 2]  # for an answer from Python
    log_place: Small  # among the logged games, from 1; 0 if it is not logged
    is_fresh: Flag  # dealt since the learner last acted
    next_at: Int  # the next tick at which anything happens or a seat is asked
    stepped_at: Int  # when the learner last acted
    stepped_lead: Int
    added_ms: Annotated[Array, "i2", 2]  # on top of each card's delay: a race over a network evens up with it


class StepResult(Protocol):
    """What a learner's step came to."""

    reward: Float
    elapsed_ms: Int
    opponent: Int
    ended: Flag
    result: Small


SEATED_GAME = dtype_of(SeatedGame)
STEP_RESULT = dtype_of(StepResult)


@compiled
def take_seats(seated: SeatedGame, history: History, deck: Array, choices: Array) -> None:
    for seat in range(2):
        seated.game.players[seat].reflexes = seated.next_lineup.reflexes[seat]
        seated.game.players[seat].plays_ahead = seated.next_lineup.plays_ahead[seat]
        seated.strategies[seat] = seated.next_lineup.strategies[seat]
        seated.players[seat] = seated.next_lineup.players[seat]
    draw_reflexes(seated.game, choices)
    start_game(seated.game, history, deck)
    seated.is_fresh = True


@inlined
def answer(
    seated: SeatedGame,
    then: GameState,
    history: History,
    seat: int,
    action: int,
    thinking_ms: float,
    log: Array,
) -> None:
    if action == FORFEIT:
        forfeit(seated.game, seat)
    elif act(seated.game, then, history, seat, action, True, thinking_ms):
        seated.game.players[seat].lands_at += seated.added_ms[seat]
        if seated.log_place:
            note_throw(log, seated.game, seat, seated.log_place - 1)


@compiled
def play_scripted(seated: SeatedGame, history: History, seat: int, log: Array) -> None:
    action = scripted_action(seated.game, history, seat, seated.strategies[seat])
    answer(seated, seated.game, history, seat, action, 0.0, log)


@inlined
def ask(seated: SeatedGame, history: History, seat: int, log: Array) -> int:
    """A scripted seat answers at once, and any other waits. Gives the time of the seat's next question."""
    game, strategy = seated.game, seated.strategies[seat]
    ask_at = NEVER if strategy == NOT_ASKED or game.phase == OVER else next_ask(game, history, seat)
    seated.waiting[seat] = (ask_at <= game.now) & (strategy == HANDED_OUT)
    if (ask_at <= game.now) & (strategy >= 0):
        play_scripted(seated, history, seat, log)
        return next_ask(game, history, seat)
    return ask_at


@compiled
def play_on(seated: SeatedGame, history: History, until: int, log: Array) -> None:
    """Advance until the game ends, a seat waits for Python, or the clock reaches `until`."""
    game = seated.game
    while True:
        seated.next_at = min(ask(seated, history, 0, log), ask(seated, history, 1, log), next_event(game))
        if seated.waiting[0] or seated.waiting[1] or game.phase == OVER or game.now >= until:
            return
        run_tick(game, history, min(seated.next_at, until))


@entry_point
def advance(
    seated_games: Array,
    histories: History,
    asked_in: Array,
    histories_then: History,
    rows: Array,
    seat: int,
    actions: Array,
    thinking_ms: Array,
    until: int,
    deck: Array,
    choices: Array,
    log: Array,
) -> None:
    """In each of the rows: deal, or take a seat's answer, or neither; then play on.

    `asked_in` has the games as they were at the question: `seated_games` itself, unless the answer is late.
    `thinking_ms`, unless it is empty, adds to each card's delay.
    """
    for place in range(len(rows)):
        row = rows[place]
        seated, history = seated_games[row], history_of(histories, row)
        if seat == START:
            take_seats(seated, history, deck, choices)
        elif seat != NOBODY:
            extra_ms = thinking_ms[place] if thinking_ms.size else 0.0
            answer(
                seated,
                asked_in[row].game,
                history_of(histories_then, row),
                seat,
                actions[place],
                extra_ms,
                log,
            )
        elif lag.has_lag(seated.game) and not seated.game.is_lagged:  # A player was changed in mid-game.
            lag.begin(seated.game, history, False)
        play_on(seated, history, until, log)


@entry_point
def answer_and_look(
    seated_games: Array,
    histories: History,
    row: int,
    seat: int,
    action: int,
    thinking_ms: float,
    log: Array,
    sights: Array,
) -> int:
    """`advance` and `gather` for one game. Gives the next seat that waits, with its sight, or NOBODY."""
    seated, history = seated_games[row], history_of(histories, row)
    if seat != NOBODY:
        answer(seated, seated.game, history, seat, action, thinking_ms, log)
        play_on(seated, history, NEVER, log)
    for waiting in range(2):
        if seated.waiting[waiting]:
            look(seated.game, history, waiting, sights[0])
            return waiting
    return NOBODY


@entry_point
def gather(
    seated_games: Array, histories: History, rows: Array, seat: int, sights: Array, streams: Array
) -> None:
    """The seat's sight in each of the rows, and the key of its policy's randomness in that game."""
    for place in range(len(rows)):
        game: GameState = seated_games[rows[place]].game
        look(game, history_of(histories, rows[place]), seat, sights[place])
        streams[place] = mix(mix(game.episode_key, -1), POLICY + seat)


@entry_point
def step_learners(
    seated_games: Array,
    histories: History,
    rows: Array,
    seat: int,
    actions: Array,
    encoding: int | None,
    shaping: float,
    deck: Array,
    choices: Array,
    log: Array,
    step_results: Array,
    observations: Array,
    masks: Array,
    final_observations: Array,
) -> int:
    """Like `advance`, up to the next choice of the learner in seat 0, whose observation it writes.

    With room for final observations, a game that ends is dealt again at once; without, in place of the
    learner's next action. Gives the number of rows that wait for the opponent. `slots` is given as None, so
    that Numba leaves the other encodings out.
    """
    unfinished = 0
    for place in range(len(rows)):
        row = rows[place]
        seated: SeatedGame = seated_games[row]
        game, history, step = seated.game, history_of(histories, row), step_results[row]
        if seat == START or (seat == 0 and step.ended and not final_observations.size):
            game.episode += seat != START
            take_seats(seated, history, deck, choices)
            step.reward = step.elapsed_ms = step.result = 0
            step.ended = False
        else:
            action = actions[place]
            if seat == 0:
                # The first step also answers for the cards shed before the learner's first choice.
                seated.stepped_at, seated.stepped_lead = game.now, 0 if seated.is_fresh else lead(game)
                seated.is_fresh = False
                if encoding is not None:
                    sight = new_sight()
                    look_at_cards(game, history, seat, sight)
                    action = decode(sight, encoding, action)
            answer(seated, game, history, seat, action, 0.0, log)
        while True:
            play_on(seated, history, NEVER, log)
            if seated.waiting[1]:
                unfinished += 1
                break
            sight = new_sight()
            look(game, history, 0, sight)
            if encoding is None:
                encode_slots(sight, observations[row], masks[row])
            else:
                encode(sight, encoding, observations[row], masks[row])
            # A game that ends before the learner's first choice is reported on its first step.
            if seated.is_fresh or not finish_step(seated, shaping, step) or not final_observations.size:
                break
            for index in range(observations.shape[1]):
                final_observations[row, index] = observations[row, index]
            game.episode += 1
            take_seats(seated, history, deck, choices)
    return unfinished


@inlined
def finish_step(seated: SeatedGame, shaping: float, step: StepResult) -> bool:
    game = seated.game
    step.ended = game.phase == OVER
    step.result, step.reward = result(game), reward_since(game, seated.stepped_lead, shaping)
    step.elapsed_ms = game.now - seated.stepped_at
    step.opponent = seated.players[1]
    return step.ended
