"""The compiled steps of a single game: for `Game`, and for playing a replay back."""

from speed_env.engine import clock
from speed_env.engine.jit import entry_point
from speed_env.engine.lag import history_of
from speed_env.engine.sight import look
from speed_env.engine.state import OVER, GameState, History
from speed_env.support.arrays import Array


@entry_point
def start(games: Array, histories: History, deck: Array) -> None:
    clock.start_game(games[0], history_of(histories, 0), deck)


@entry_point
def answer(games: Array, histories: History, seat: int, action: int) -> int:
    """Gives the time at which the card lands: NEVER for a wait."""
    game: GameState = games[0]
    clock.act(game, game, history_of(histories, 0), seat, action, True, 0.0)
    return int(game.players[seat].lands_at)


@entry_point
def run_on(games: Array, histories: History, until: int) -> tuple[int, bool, bool, bool]:
    """Run to the next ask. Gives the time, whether the game is over, and whether each seat is asked."""
    game, history = games[0], history_of(histories, 0)
    clock.run_to_ask(game, history, until)
    return game.now, game.phase == OVER, clock.is_asked(game, history, 0), clock.is_asked(game, history, 1)


@entry_point
def run_next_tick(games: Array, histories: History, until: int) -> None:
    """Run the next tick at which something happens, or `until` if that comes first."""
    clock.run_tick(games[0], history_of(histories, 0), min(clock.next_event(games[0]), until))


@entry_point
def throw_card(games: Array, histories: History, seat: int, action: int, lands_at: int) -> bool:
    if not clock.can_throw(games[0], games[0], seat, action):
        return False
    clock.throw(games[0], games[0], history_of(histories, 0), seat, action, lands_at)
    return True


@entry_point
def give_up(games: Array, seat: int) -> None:
    clock.forfeit(games[0], seat)


@entry_point
def look_from(games: Array, histories: History, seat: int, sights: Array) -> None:
    look(games[0], history_of(histories, 0), seat, sights[0])
