"""The compiled steps of a single game: for `Game`, and for playing a replay back."""

from speed_env.engine import clock
from speed_env.engine.jit import entry_point
from speed_env.engine.sight import look
from speed_env.engine.state import OVER, GameState
from speed_env.support.arrays import Array


@entry_point
def start(games: Array, deck: Array) -> None:
    clock.start_game(games[0], deck)


@entry_point
def answer(games: Array, seat: int, action: int) -> tuple[int, int]:
    """Gives the present time, and when the card lands: NEVER for a wait."""
    game: GameState = games[0]
    clock.act(game, game, seat, action, True)
    return game.now, game.players[seat].lands_at


@entry_point
def run_to_ask(games: Array) -> tuple[bool, bool]:
    """Run until a seat is asked or the game is over. Gives whether each seat is asked."""
    game: GameState = games[0]
    first, second = game.players[0], game.players[1]
    while game.phase != OVER and not clock.is_asked(game, first) and not clock.is_asked(game, second):
        clock.run_tick(
            game, min(clock.next_event(game), clock.next_ask(game, first), clock.next_ask(game, second))
        )
    return clock.is_asked(game, first), clock.is_asked(game, second)


@entry_point
def run_next_tick(games: Array, until: int) -> None:
    """Run the next tick at which something happens, or `until` if that comes first."""
    clock.run_tick(games[0], min(clock.next_event(games[0]), until))


@entry_point
def throw_card(games: Array, seat: int, action: int, lands_at: int) -> bool:
    if not clock.can_throw(games[0], games[0], seat, action):
        return False
    clock.throw(games[0], games[0], seat, action, lands_at)
    return True


@entry_point
def give_up(games: Array, seat: int) -> None:
    clock.forfeit(games[0], seat)


@entry_point
def look_from(games: Array, seat: int, sights: Array) -> None:
    look(games[0], seat, sights[0])
