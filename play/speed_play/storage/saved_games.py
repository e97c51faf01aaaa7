"""A game as the records keep it for the coach: its replay, its pauses and hints, and its timings."""

import contextlib
from collections.abc import Iterable
from typing import Annotated, Literal, NamedTuple

from pydantic import Field, StrictBool

from speed_env.errors import InputError, errors_from
from speed_env.support.formats import parse_json
from speed_env.support.schemas import parsed

_Whole = Annotated[int, Field(strict=True, ge=0, le=2**31)]

Cue = Literal["chain", "flip", "reply"]
"""What began the wait: the person's own card, a flip, or anything else (mostly the opponent's card)."""

UNNAMED = ("Player 1", "Player 2")

Practice = Literal["", "repeat", "level", "hints", "pauses", "mashing"]


class SavedGame(NamedTuple):
    """The replay of any game with a person in it, finished or not."""

    played_at: str
    rules: str
    opponent: str | None
    """None when two people played."""
    result: str
    """For the near seat: won, lost, draw or unfinished."""
    reaction_ms: int | None
    replay: str
    aided_ms: str
    """The game's time at each pause and hint, as JSON."""
    chances: str | None
    """The coach's timings as JSON, for a game that has a `GameRecord` and was no practice."""
    key: str = ""
    practice: str = ""
    presses: str | None = None
    """Each person's `Presses` as JSON; None in games from before they were counted."""
    names: str | None = None
    """Those of two people, as JSON."""


class Presses(NamedTuple):
    """A person's tries to play a card. A lost race is neither right nor wrong."""

    right: _Whole = 0
    wrong: _Whole = 0


class Chance(NamedTuple):
    """A wait with a known start, for the statistics.

    Plays alone would flatter a person, since the slow ones are those that the opponent cuts short.
    A chance that was not taken says that the reaction would have been longer than `ms`.
    """

    ms: Annotated[_Whole, Field(ge=1)]
    was_taken: StrictBool
    cue: Cue
    pile: Annotated[_Whole, Field(le=1)] | None
    """None when cards fitted on both."""
    is_king_ace: StrictBool
    """Nothing else fitted."""
    has_one_card: StrictBool


def aided_times(game: SavedGame) -> list[int]:
    with errors_from("its list of pauses and hints"):
        return parsed(list[_Whole], parse_json(str(game.aided_ms)))


def presses_of(game: SavedGame) -> tuple[Presses, Presses]:
    with errors_from("its count of presses"):
        return parsed(tuple[Presses, Presses], parse_json(str(game.presses or "[[], []]")))


def people_of(game: SavedGame) -> tuple[str, str]:
    with contextlib.suppress(InputError):
        return parsed(tuple[str, str], parse_json(str(game.names)))
    return UNNAMED


def chances_of(games: Iterable[SavedGame], last: int | None = None) -> list[list[Chance]]:
    """Those of each timed game, or of the `last` few. A damaged game must not stop the coach for good."""
    timed, found = [game.chances for game in games if game.chances is not None], []
    for chances in timed[-last:] if last else timed:
        with contextlib.suppress(InputError):
            found.append(parsed(list[Chance], parse_json(str(chances))))
    return found
