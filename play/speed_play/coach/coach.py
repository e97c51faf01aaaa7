"""What the coach learns from the records after a game: Even's speeds, and the reflexes `me`."""

import concurrent.futures
import dataclasses
import math
import statistics
from collections.abc import Mapping, Sequence
from concurrent.futures import Future

from speed_env.errors import InputError
from speed_env.reflexes import ME, Reflexes
from speed_env.support.background import in_background
from speed_env.support.saved_reflexes import more_games, read_fit, write_me
from speed_play.coach import even_match
from speed_play.coach.fit import GAMES_FITTED, fit_me
from speed_play.coach.warm_up import is_compiling, warm_up
from speed_play.storage.database import is_deleted
from speed_play.storage.opponents import EVEN, Opponent
from speed_play.storage.records import GameRecord, Records, counted_games
from speed_play.storage.saved_games import SavedGame, chances_of
from speed_play.storage.settings import Settings

_LONGEST_WAIT_S = 5


class Coach:
    """It holds nothing that it has learnt, since another window may learn more."""

    def __init__(self, records: Records) -> None:
        self._records = records
        self._learning: list[Future[None]] = []

    def own_reflexes(self) -> Reflexes | int:
        """As they were fitted, or how many more games that takes."""
        return read_fit(Reflexes, self._records.folder)

    def paced(self, opponent: Opponent) -> Opponent:
        """For a game that begins now, and keeps that speed. It waits for the last game's lesson."""
        if not (opponent.is_even or opponent.my_speed == ME):
            return opponent
        self.wait()
        if opponent.is_even:
            return dataclasses.replace(opponent, even_ms=self._records.settings().even_ms)
        if isinstance(fit := self.own_reflexes(), int):
            raise InputError(f"Measuring your speed takes {more_games(fit)}, so give it another for now.")
        return dataclasses.replace(opponent, me=fit)

    def learn(self, rule_set: str | None) -> Future[None]:
        """From a game under those rules, in the background. With None it starts afresh, after a deletion."""
        earlier = self._learning

        def in_turn() -> None:
            concurrent.futures.wait(earlier)
            self._learn(rule_set)

        self._learning = [in_background(in_turn)]
        return self._learning[0]

    def wait(self) -> None:
        """But not for the compiler, at a first launch: the lesson then holds from a later game on."""
        concurrent.futures.wait(self._learning, 0 if is_compiling() else _LONGEST_WAIT_S)

    def _learn(self, played: str | None) -> None:
        warm_up()  # Finding Even's speed takes thousands of games.
        store = self._records
        records, saved = counted_games(store.games()), store.saved_games()
        fit = fit_me(chances_of(saved, last=GAMES_FITTED))
        speeds = (store.settings() if played else Settings()).even_ms
        for rule_set in {played} if played else {record.rules for record in records} & set(speeds):
            speeds = next_speeds(records, saved, speeds, rule_set)
        store.remember({f"even_{rule_set}_ms": ms for rule_set, ms in speeds.items()})
        store.save()
        try:
            if not is_deleted(store.folder):
                write_me(*fit, store.folder)
        except (OSError, InputError) as error:
            if not store.trouble:  # One notice is enough for one full disk.
                store.notify(f"Your measured speed is not being saved. {error}")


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
