"""One game that follows an outside clock, with people and policies in its seats."""

import concurrent.futures
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from speed_agents.driver import loop
from speed_agents.driver.batch import NO_THINKING, Driver
from speed_agents.driver.thinking import Answer, Thinker
from speed_agents.policy import FORFEIT, Player
from speed_env.engine.games import Games
from speed_env.engine.reading import events_of, throw_event
from speed_env.engine.state import LAST_MS, NEVER, NONE, NOTHING, OVER, ROUND_OVER
from speed_env.errors import InputError, whole_number
from speed_env.replay import Replay
from speed_env.rules import Rules, to_ticks
from speed_env.support.arrays import Array
from speed_env.table import WAIT, Event, Move, Table, action_of
from speed_env.view import View

PATIENCE_S = 0.002
MAX_DELAY_MS = 10_000

Snapshot: TypeAlias = Games
"""A match as it stood at one moment."""


@dataclass(frozen=True)
class _Pending:
    answer: concurrent.futures.Future[Answer]
    asked_in: Snapshot


class LiveMatch:
    """Each seat holds a `Player`, or None for a person.

    Policies are asked on the same ticks as anywhere else, however the clock is advanced. One that
    thinks for longer than `patience_s` is not waited for: its answer still counts from when it was
    asked, and its card is late only if it thought for longer than its reaction time. With
    `patience_s=None` thinking costs no game time. `policy_delay_ms` is the first value of `delay_policies`.
    """

    def __init__(
        self,
        players: Sequence[Player | None],
        rules: str | Rules = "classic",
        seed: int | None = None,
        deck: Sequence[int] | None = None,
        tick_ms: int = 10,
        *,
        patience_s: float | None = PATIENCE_S,
        policy_delay_ms: int = 0,
    ) -> None:
        self._driver = Driver(1, rules, tick_ms)
        self._driver.games.key(seed, deck)
        self.rules, self.seed, self.tick_ms = self._driver.rules, self._driver.games.seed, tick_ms
        self.players = list(players)
        self.failure: str | None = None
        """What went wrong with a policy, which has then forfeited the game."""
        self._patience_s = patience_s
        self._seated, self._game = self._driver.seated_games[0], self._driver.games.states[0]
        self._thinkers: list[Thinker | None] = [None, None]
        self._pending: dict[int, _Pending] = {}
        for seat in (0, 1):
            self._seat(seat, self.players[seat])
        self.delay_policies(policy_delay_ms)
        self._driver.log_rows(range(1))
        self._driver.start(until=0)
        self._events = events_of(self._game)
        self._told_at = [NONE, NONE]
        self._tell_throws()

    @property
    def now_ms(self) -> int:
        return int(self._game["now"])

    @property
    def table(self) -> Table:
        return self._driver.games.table()

    @property
    def next_ms(self) -> int | None:
        """When `advance_to` next has something to do, unless a person plays."""
        if self._pending:
            return self.now_ms + self.tick_ms
        return None if (next_at := int(self._seated["next_at"])) == NEVER else next_at

    def snapshot(self) -> Snapshot:
        return self._driver.games.copy()

    def prepare(self) -> list[concurrent.futures.Future[None]]:
        """Start what the policies need, such as a bot's process, so that their first cards are on time."""
        return [thinker.prepare() for thinker in self._thinkers if thinker is not None]

    def delay_policies(self, delay_ms: int) -> None:
        """From now on their cards land that much later."""
        delay_ms = to_ticks(whole_number("the delay", delay_ms, 0, MAX_DELAY_MS), self.tick_ms)
        self._seated["added_ms"] = [0 if player is None else delay_ms for player in self.players]

    def view(self, seat: int) -> View:
        return self._driver.question(self._driver.all_rows, whole_number("seat", seat, 0, 1)).views()[0]

    def play(self, seat: int, move: Move, delay_ms: int = 0) -> bool:
        """Throw a person's card, to land on the next tick or after a delay. False if they have none."""
        return self._throw(seat, move, None, np.array([delay_ms], float))

    def play_late(self, seat: int, move: Move, seen: Snapshot, chosen_ms: int, lands_ms: int) -> int | None:
        """Throw a card that a person chose earlier, while the table was still as in `seen`.

        It lands at `lands_ms`, or on the next tick if that is past. Gives the time, or None if it is void.
        """
        then = seen.copy()
        if whole_number("chosen_ms", chosen_ms, int(then.states["now"][0]), self.now_ms) % self.tick_ms:
            raise InputError(f"chosen_ms must be on a tick of {self.tick_ms} ms, not {chosen_ms:,}")
        if chosen_ms != then.states["now"][0]:
            then.states["now"], then.states["players"]["outcome"] = chosen_ms, NOTHING
        delay_ms = whole_number("lands_ms", lands_ms, chosen_ms, LAST_MS) - chosen_ms
        is_thrown = self._throw(seat, move, then, np.array([delay_ms], float))
        return int(self._game["players"][seat]["lands_at"]) if is_thrown else None

    def advance_to(self, time_ms: float) -> list[Event]:
        """Run the ticks up to that time, and give the events since the last call.

        It stops early at the end of a round; the next call deals the next one.
        """
        target = int(min(time_ms, LAST_MS)) // self.tick_ms * self.tick_ms
        deadline = None if self._patience_s is None else time.monotonic() + self._patience_s
        self._consult(deadline)
        while self.now_ms < target and self._game["phase"] != OVER:
            self._run(min(target, max(int(self._seated["next_at"]), self.now_ms + self.tick_ms)))
            if self._game["phase"] >= ROUND_OVER:
                break
            self._consult(deadline)
        events, self._events = self._events, []
        return events

    def set_player(self, seat: int, player: Player) -> None:
        """Put another policy in a policy's seat, in mid-game."""
        if self.players[whole_number("seat", seat, 0, 1)] is None:
            raise InputError(f"seat {seat} is a person's")
        self._seat(seat, player)
        lineup = self._seated["next_lineup"]
        for field in ("reflexes", "plays_ahead"):
            self._game["players"][seat][field] = lineup[field][seat]
        for field in ("strategies", "players"):
            self._seated[field][seat] = lineup[field][seat]
        self._run(self.now_ms)

    def take_up(self, replay: Replay, time_ms: int) -> None:
        """Go on from that tick of a replay, which has this new match's rules, seed and reflexes."""
        throws = tuple(throw for throw in replay.throws if throw.chosen_ms < time_ms)
        so_far = replace(replay, throws=throws, end_ms=time_ms, ending="unfinished", winner=None)
        games, then = self._driver.games, so_far.timeline().last_state
        games.states[0], games.histories, games.deck = then.states[0], then.histories, then.deck
        self._game["players"]["plays_ahead"] = self._seated["next_lineup"]["plays_ahead"]
        self._driver.log.refill(
            [(each.chosen_ms, each.seat, Move(each.slot, each.pile).action, each.lands_ms) for each in throws]
        )
        self._events, self._told_at = [], [NONE, NONE]
        self._run(time_ms)

    def replay(self) -> Replay:
        """The game so far."""
        return self._driver.replay()

    def close(self) -> None:
        for seat in (0, 1):
            self._dismiss(seat)

    def _seat(self, seat: int, player: Player | None) -> None:
        self._driver.seat(self._driver.enrol(player), seat)
        self._dismiss(seat)
        self.players[seat] = player
        if player is not None and player.policy.strategy is None:
            self._thinkers[seat] = Thinker(player.policy)

    def _dismiss(self, seat: int) -> None:
        thinker, self._thinkers[seat] = self._thinkers[seat], None
        self._pending.pop(seat, None)
        if thinker is not None:
            thinker.close()

    def _throw(self, seat: int, move: Move, then: Snapshot | None, delay_ms: Array) -> bool:
        if self.players[whole_number("seat", seat, 0, 1)] is not None:
            raise InputError(f"seat {seat} is not a person's")
        had_flight = self._game["players"][seat]["flight"] != WAIT
        self._run(self.now_ms, seat, action_of(move, "the move is"), then, delay_ms)
        return bool(not had_flight and self._game["players"][seat]["flight"] != WAIT)

    def _run(
        self,
        until: int,
        seat: int = loop.NOBODY,
        action: int = WAIT,
        asked_in: Snapshot | None = None,
        delay_ms: Array = NO_THINKING,
    ) -> None:
        """Take an answer, or run one tick: `until` is never past the next that matters."""
        before = self.now_ms
        self._driver.advance(self._driver.all_rows, seat, np.array([action]), until, asked_in, delay_ms)
        if self.now_ms != before:
            self._events += events_of(self._game)
        self._tell_throws()

    def _tell_throws(self) -> None:
        for seat, player in enumerate(self._game["players"]):
            if player["flight"] != WAIT and player["chosen_at"] != self._told_at[seat]:
                self._told_at[seat] = int(player["chosen_at"])
                self._events.append(throw_event(self._game, seat))

    def _consult(self, deadline: float | None) -> None:
        """Put this tick's questions, and take the answers that are in."""
        for seat, thinker in enumerate(self._thinkers):
            if self._seated["waiting"][seat]:
                self._seated["strategies"][seat] = loop.NOT_ASKED
                if thinker is not None:
                    question = self._driver.question(self._driver.all_rows, seat)
                    self._pending[seat] = _Pending(thinker.ask(question), self.snapshot())
                self._run(self.now_ms)
        for seat, pending in list(self._pending.items()):
            is_new = pending.asked_in.states["now"][0] == self.now_ms
            timeout = None if deadline is None else max(0, deadline - time.monotonic()) * is_new
            if concurrent.futures.wait([pending.answer], timeout).done and self._game["phase"] != OVER:
                del self._pending[seat]
                self._take(seat, pending)

    def _take(self, seat: int, pending: _Pending) -> None:
        answer, player = pending.answer.result(), self.players[seat]
        assert player is not None
        if isinstance(answer, str):
            self.failure = f"{player.name} failed: {answer}"
            self._run(self.now_ms, seat, FORFEIT)
            self._events.append(Event("game_over", self.now_ms, 1 - seat))
            return
        self._seated["strategies"][seat] = loop.HANDED_OUT
        self._run(self.now_ms, seat, answer, pending.asked_in)
