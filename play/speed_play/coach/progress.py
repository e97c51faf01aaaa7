"""Reaction time and win rate over the games played, smoothed enough to show a trend."""

from collections.abc import Callable, Sequence
from statistics import fmean, median

from speed_play.coach.analysis import whole_median
from speed_play.storage.records import GameRecord
from speed_play.storage.saved_games import SavedGame

MOST_POINTS = 80
RECENT_GAMES = 10

Series = list[tuple[int, float]]
"""A value for some of the games, which are counted from 1."""


def window(games: Sequence[GameRecord]) -> int:
    """How many games each point of a trend stands for."""
    return max(RECENT_GAMES, len(games) // (2 * RECENT_GAMES) // RECENT_GAMES * RECENT_GAMES)


def speed_of(games: Sequence[GameRecord | SavedGame]) -> int | None:
    """The one speed that a person is told: their usual time for a card in their last games."""
    return whole_median([game.reaction_ms for game in games if game.reaction_ms][-RECENT_GAMES:])


def reactions(games: Sequence[GameRecord]) -> Series:
    return [(number, game.reaction_ms) for number, game in enumerate(games, 1) if game.reaction_ms]


def reaction_trend(games: Sequence[GameRecord]) -> Series:
    return _trend(reactions(games), window(games), median)


def win_rate_trend(games: Sequence[GameRecord]) -> Series:
    wins: Series = [(number, game.result == "won") for number, game in enumerate(games, 1)]
    return _trend(wins, window(games), fmean)


def _trend(series: Series, length: int, summary: Callable[[list[float]], float]) -> Series:
    values = [value for _, value in series]
    ends = range(len(series), 0, -max(1, -(-len(series) // MOST_POINTS)))
    return [(series[end - 1][0], summary(values[max(0, end - length) : end])) for end in reversed(ends)]
