"""A game as the records keep it for the coach: its replay, its pauses and hints, and its timings."""

import json
from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

from speed_env.errors import InputError, flag, one_of, whole_number

_LONGEST_MS = 2**31

Cue = Literal["chain", "flip", "reply"]
"""What began the wait: the person's own card, a flip, or anything else (mostly the opponent's card)."""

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


class Presses(NamedTuple):
    """A person's tries to play a card. A lost race is neither right nor wrong."""

    right: int = 0
    wrong: int = 0


class Chance(NamedTuple):
    """A wait with a known start, for the statistics.

    Plays alone would flatter a person, since the slow ones are those that the opponent cuts short.
    A chance that was not taken says that the reaction would have been longer than `ms`.
    """

    ms: int
    was_taken: bool
    cue: Cue
    pile: int | None
    """None when cards fitted on both."""
    is_king_ace: bool
    """Nothing else fitted."""
    has_one_card: bool


def aided_times(game: SavedGame) -> list[int]:
    try:
        return [whole_number("a time", ms, 0, _LONGEST_MS) for ms in json.loads(game.aided_ms)]
    except (ValueError, TypeError, RecursionError):
        raise InputError("its list of pauses and hints is damaged") from None


def presses_of(game: SavedGame) -> list[Presses]:
    try:
        counts = json.loads(game.presses or "[[], []]")
        return [Presses(*(whole_number("presses", each, 0, _LONGEST_MS) for each in seat)) for seat in counts]
    except (ValueError, TypeError, RecursionError):
        raise InputError("its count of presses is damaged") from None


def chances_of(games: Iterable[SavedGame]) -> list[list[Chance]]:
    """Each timed game's chances. A damaged game is left out, so that it does not stop the coach for good."""
    found = []
    for game in games:
        try:
            if game.chances is not None:
                found.append([_chance(*row) for row in json.loads(game.chances)])
        except (ValueError, TypeError, RecursionError):
            continue
    return found


def _chance(ms: int, was_taken: bool, cue: Cue, pile: int | None, is_king_ace: bool, is_lone: bool) -> Chance:
    one_of("cue", cue, get_args(Cue))
    return Chance(
        whole_number("ms", ms, 1, _LONGEST_MS),
        flag("was_taken", was_taken),
        cue,
        None if pile is None else whole_number("pile", pile, 0, 1),
        flag("is_king_ace", is_king_ace),
        flag("has_one_card", is_lone),
    )
