"""A replay played back on the engine: every table and event, with look-up by time."""

import bisect
import dataclasses
import functools
from collections.abc import Iterator, Sequence

import numpy as np

from speed_env.engine import game_steps
from speed_env.engine.games import Games, rows_from
from speed_env.engine.reading import events_of, table_of, throw_event, winner_of
from speed_env.engine.state import LAST_MS, OVER, SEEN_TABLE, SIGHT
from speed_env.errors import InputError, whole_number
from speed_env.replay.contents import ReplayContents, Throw
from speed_env.rules import Rules
from speed_env.support.arrays import Array
from speed_env.table import Event, Move, Table
from speed_env.view import View, views_of


class Moment:
    """A tick at which something happened, or the game's last."""

    def __init__(self, games: Array, at_ms: int, rules: Rules, history: bytes = b"") -> None:
        self.at_ms = at_ms
        self._rules, self._history = rules, history
        # As bytes, and read only on demand: NumPy is slow to look into nested records.
        self._before_throws = self._after_throws = games.tobytes()
        self._throwers: list[int] = []

    @functools.cached_property
    def events(self) -> list[Event]:
        thrown = [throw_event(rows_from(self._after_throws)[0], seat) for seat in self._throwers]
        return events_of(rows_from(self._before_throws)[0]) + thrown

    @functools.cached_property
    def table(self) -> Table:
        """The table after this tick's events, with the cards chosen on it in flight."""
        return table_of(rows_from(self._after_throws)[0], self._rules)


def dealt_games(replay: ReplayContents) -> Games:
    games, deal = Games(1, replay.rules, replay.tick_ms), replay.deal
    games.set_reflexes([player.reflexes for player in replay.players])
    games.let_play_ahead([player.plays_ahead for player in replay.players])
    games.key(deal.seed, deal.deck, [deal.game], deal.episode)
    game_steps.start(games.rows, games.lags, games.deck)
    return games


class Timeline:
    def __init__(self, replay: ReplayContents) -> None:
        self.replay = replay
        self.end_ms = replay.end_ms
        self._games = dealt_games(replay)
        self.moments = [self._moment(0)]
        self._now, self._phase = self._games.rows["now"], self._games.rows["phase"]
        self._first_misfit: str | None = None
        for index, throw in enumerate(replay.throws):
            self._throw(throw, f"throws[{index}] at {throw.chosen_ms:,} ms")
        self._finish()

    def __iter__(self) -> Iterator[tuple[Table, Sequence[Event]]]:
        return ((moment.table, moment.events) for moment in self.moments)

    @property
    def events(self) -> list[Event]:
        return [event for moment in self.moments for event in moment.events]

    @property
    def last_state(self) -> Games:
        """Internal: the engine's state at the end."""
        return self._games

    def index_at(self, time_ms: float) -> int:
        """The place in `moments` of the last one at or before that time."""
        return max(0, bisect.bisect_right(self.moments, time_ms, key=lambda moment: moment.at_ms) - 1)

    def table_at(self, time_ms: float) -> Table:
        return dataclasses.replace(self.moments[self.index_at(time_ms)].table, now_ms=self._tick_at(time_ms))

    def view_at(self, time_ms: float, seat: int) -> View:
        """What a seat saw on that tick before it chose."""
        moment, now = self.moments[self.index_at(time_ms)], self._tick_at(time_ms)
        games = rows_from(moment._before_throws if now == moment.at_ms else moment._after_throws)
        histories = rows_from(moment._history, SEEN_TABLE)[None] if moment._history else None
        if now != moment.at_ms:
            game_steps.run_next_tick(games, histories, now)
        sights = np.zeros(1, SIGHT)
        game_steps.look_from(games, histories, whole_number("seat", seat, 0, 1), sights)
        return views_of(sights, self.replay.rules)[0]

    def _moment(self, at_ms: int) -> Moment:
        return Moment(self._games.rows, at_ms, self._games.rules, self._games.histories.tobytes())

    def _tick_at(self, time_ms: float) -> int:
        return int(min(max(0, time_ms), self.end_ms)) // self.replay.tick_ms * self.replay.tick_ms

    def _run_to(self, time_ms: int, where: str) -> None:
        if time_ms % self.replay.tick_ms or time_ms > LAST_MS:
            raise InputError(f"{where} is not on a tick of {self.replay.tick_ms} ms")
        if time_ms < self.moments[-1].at_ms:
            raise InputError(f"{where} comes before the throw ahead of it")
        while self.moments[-1].at_ms < time_ms:
            if self._phase[0] == OVER:
                raise self._impossible(f"{where} is after the game's end at {self.moments[-1].at_ms:,} ms")
            game_steps.run_next_tick(self._games.rows, self._games.lags, time_ms)
            self.moments.append(self._moment(int(self._now[0])))

    def _throw(self, throw: Throw, where: str) -> None:
        seat = whole_number(f"{where}: the seat", throw.seat, 0, 1)
        move = Move(
            whole_number(f"{where}: the slot", throw.slot, 0, 4),
            whole_number(f"{where}: the pile", throw.pile, 0, 1),
        )
        self._run_to(throw.chosen_ms, where)
        delay = throw.lands_ms - throw.chosen_ms
        if delay <= 0 or delay % self.replay.tick_ms or throw.lands_ms > LAST_MS:
            raise InputError(f"{where} must land on a later tick, not at {throw.lands_ms:,} ms")
        moment = self.moments[-1]
        if not game_steps.throw_card(self._games.rows, self._games.lags, seat, move.action, throw.lands_ms):
            table = self._games.table()
            cause = "the round is over"
            if table.phase in ("playing", "pause"):
                cause = "that seat has a card in flight" if table.seats[seat].flight else "that slot is empty"
            raise self._impossible(f"{where} is impossible: {cause}")
        moment._throwers.append(seat)
        moment._after_throws = self._games.rows.tobytes()
        player = self._games.rows[0]["players"][seat]
        if self._first_misfit is None and not (player["flight_seemed_to_fit"] or player["plays_ahead"]):
            self._first_misfit = where

    def _finish(self) -> None:
        replay, game = self.replay, self._games.rows[0]
        self._run_to(replay.end_ms, f"end_ms ({replay.end_ms:,})")
        ending, winner = "unfinished", None
        if game["phase"] == OVER:
            winner = winner_of(game)
            ending = "drawn" if winner is None else "won"
        elif replay.ending == "forfeit" and replay.winner is not None:
            ending, winner = "forfeit", replay.winner
            game_steps.give_up(self._games.rows, 1 - whole_number("winner", winner, 0, 1))
            last = self.moments[-1]
            last.events.append(Event("game_over", replay.end_ms, winner))  # Read before its cards come back.
            last._after_throws = self._games.rows.tobytes()
        if (ending, winner) != (replay.ending, replay.winner):
            raise self._impossible(
                f"it says that the game was {_ending_text(replay.ending, replay.winner)} at "
                f"{replay.end_ms:,} ms, but by its throws it was {_ending_text(ending, winner)}"
            )

    def _impossible(self, problem: str) -> InputError:
        """A card that does not fit may be thrown, but it is usually where a damaged game goes astray."""
        hint = f"; the first card that does not fit is {self._first_misfit}" if self._first_misfit else ""
        return InputError(problem + hint)


def _ending_text(ending: str, winner: int | None) -> str:
    if ending == "forfeit":
        return "forfeited" if winner is None else f"forfeited to seat {winner}"
    return ending if winner is None else f"{ending} by seat {winner}"
