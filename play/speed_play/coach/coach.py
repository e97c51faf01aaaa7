"""What the coach learns from the records after a game: Even's speeds, and the reflexes `me`."""

import concurrent.futures
import dataclasses
import math
import statistics
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from pathlib import Path

from speed_env.errors import InputError
from speed_env.support.background import in_background
from speed_env.support.saved_reflexes import write_me
from speed_play.coach import even_match
from speed_play.coach.fit import GAMES_FITTED, fit_me
from speed_play.storage.opponents import EVEN, Opponent
from speed_play.storage.records import GameRecord, counted_games
from speed_play.storage.saved_games import SavedGame, chances_of
from speed_play.storage.settings import EVEN_FIRST_MS, Settings

_LONGEST_WAIT_S = 5


class Coach:
    def __init__(self, settings: Settings, folder: Path) -> None:
        self._folder = folder
        self.even_ms = {"quick": settings.even_quick_ms, "classic": settings.even_classic_ms}
        """Even's reaction time under each rule set."""
        self.trouble = ""
        """Why the last fit could not be saved."""
        self._learning: list[Future[None]] = []

    def paced(self, opponent: Opponent) -> Opponent:
        """With Even's present speeds. A game keeps those that it began with."""
        return dataclasses.replace(opponent, even_ms=self.even_ms)

    def learn(
        self, records: Sequence[GameRecord], saved: Sequence[SavedGame], afresh: bool = False
    ) -> Future[None]:
        """It takes a moment, so it runs in the background. `afresh` forgets games that were deleted."""
        earlier = self._learning

        def in_turn() -> None:
            concurrent.futures.wait(earlier)
            self._learn(counted_games(records), saved, afresh)

        self._learning = [in_background(in_turn)]
        return self._learning[0]

    def wait(self) -> bool:
        """Until the last game has been learnt from. False if there was none."""
        return bool(concurrent.futures.wait(self._learning, _LONGEST_WAIT_S).done)

    def _learn(self, records: Sequence[GameRecord], saved: Sequence[SavedGame], afresh: bool) -> None:
        fit = fit_me(chances_of(saved, last=GAMES_FITTED))
        speeds = dict.fromkeys(self.even_ms, EVEN_FIRST_MS) if afresh else self.even_ms
        for rule_set in {record.rules for record in (records if afresh else records[-1:])} & set(speeds):
            speeds = next_speeds(records, saved, speeds, rule_set)
        self.even_ms = speeds
        try:
            write_me(*fit, self._folder)
        except (OSError, InputError) as error:
            self.trouble = f"Your measured speed is not being saved. {error}"


def next_speeds(
    records: Sequence[GameRecord], saved: Sequence[SavedGame], even_ms: Mapping[str, int], rule_set: str
) -> dict[str, int]:
    """The rule sets have different tap styles, so each has its own speed once it has been played."""
    games = chances_of((game for game in saved if game.rules == rule_set), last=even_match.GAMES_POOLED)
    results = _results([record for record in records if record.rules == rule_set])
    speed = even_match.next_speed(even_ms[rule_set], games, results)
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
