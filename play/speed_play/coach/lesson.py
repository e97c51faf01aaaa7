"""What the coach learns from the records after a game. It takes a moment, so it runs in the background."""

import math
import statistics
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from speed_play.coach import even_match
from speed_play.coach.fit import GAMES_FITTED, Fit, fit_me
from speed_play.storage.opponents import EVEN
from speed_play.storage.records import GameRecord, SavedGame
from speed_play.storage.saved_games import chances_of


class Lesson(NamedTuple):
    fit: Fit
    even_ms: dict[str, int]
    """The Even match level's reaction time under each rule set."""


def learn(records: Sequence[GameRecord], kept: Sequence[SavedGame], even_ms: Mapping[str, int]) -> Lesson:
    timed = [game for game in kept if game.chances is not None]
    return Lesson(fit_me(chances_of(timed[-GAMES_FITTED:])), next_speeds(records, timed, even_ms))


def next_speeds(
    records: Sequence[GameRecord], timed: Sequence[SavedGame], even_ms: Mapping[str, int]
) -> dict[str, int]:
    """The rule sets have different tap styles, so each has its own speed once it has been played."""
    rule_set = records[-1].rules
    games = [game for game in timed if game.rules == rule_set][-even_match.GAMES_POOLED :]
    results = _results([record for record in records if record.rules == rule_set])
    speed = even_match.next_speed(even_ms[rule_set], chances_of(games), results)
    others_played = {record.rules for record in records} - {rule_set}
    return {name: ms if name in others_played else speed for name, ms in even_ms.items()}


def _results(records: Sequence[GameRecord]) -> list[even_match.Rounds]:
    """An old result counts as if both sides had got faster by as much as the person has since."""

    def form(place: int) -> float:
        recent = records[max(0, place + 1 - even_match.GAMES_POOLED) : place + 1]
        times = [record.reaction_ms for record in recent if record.reaction_ms]
        return statistics.median(times) if times else math.nan

    games = [(place, record) for place, record in enumerate(records) if record.opponent == EVEN]
    today, results = form(len(records) - 1), []
    for place, record in games[-even_match.RESULTS_POOLED :]:
        if record.opponent_ms:
            change = today / form(place)
            opponent_ms = record.opponent_ms * (1 if math.isnan(change) else change)
            results.append(even_match.Rounds(opponent_ms, record.rounds_won, record.rounds_lost))
    return results
