"""One game with a person in it: the live match, its clock, and what it leaves in the records."""

import datetime
import json
import math
from dataclasses import dataclass

from speed_agents.driver.live import LiveMatch
from speed_agents.policy import Player
from speed_env.rules import PRESETS, Rules
from speed_env.table import Event, Move, Table
from speed_env.view import View
from speed_play.coach.analysis import analyse
from speed_play.storage.opponents import Opponent
from speed_play.storage.records import GameRecord
from speed_play.storage.saved_games import SavedGame
from speed_play.window.warm_up import rehearse

TICK_MS = 10
JUST_TOO_LATE_MS = 600


@dataclass(frozen=True)
class GameOptions:
    rule_set: str
    rules: Rules
    opponent: Opponent | None
    """None when two people play."""
    seed: int | None = None

    @property
    def people(self) -> tuple[int, ...]:
        """The seats that people hold."""
        return (0,) if self.opponent else (0, 1)


def _making_room(options: GameOptions, player: Player | None) -> Rules:
    """A house rule's short hold limit gives way to a slow opponent, such as Even match for a slow person."""
    needed_ms = min(
        math.ceil(player.reflexes.longest_ms + player.reflexes.longest_lag_ms if player else 0),
        PRESETS[options.rule_set].hold_limit_ms,
    )
    return Rules.preset(options.rules, hold_limit_ms=max(options.rules.hold_limit_ms, needed_ms))


def _now() -> str:
    return datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")


class WindowGame:
    """Making one may compile the engine or start a bot's process, so it is done in the background."""

    def __init__(self, options: GameOptions) -> None:
        self.options = options
        self.opponent = options.opponent and options.opponent.ready()
        player = self.opponent.player(options.rule_set) if self.opponent else None
        self.match = LiveMatch(
            [None, player], rules=_making_room(options, player), seed=options.seed, tick_ms=TICK_MS
        )
        if player and player.policy.is_ours:
            rehearse(player)
        self.table: Table = self.match.table
        self.clock_ms = 0.0
        self.level_changed = False
        self.pauses_ms: list[int] = []
        self.hints_ms: list[int] = []
        """The game's time at each pause and each hint: a play just after one is no reaction."""
        self._rounds_won_ms: list[int] = []
        self._events = self.match.advance_to(0)
        self._fitted_until: dict[tuple[int, Move], int] = {}

    @property
    def is_running(self) -> bool:
        return self.table.phase in ("playing", "pause") and not self.match.failure

    @property
    def can_resume(self) -> bool:
        return self.table.phase != "over" and not self.match.failure

    @property
    def names(self) -> tuple[str, str]:
        return ("You", self.opponent.label) if self.opponent else ("Player 1", "Player 2")

    @property
    def round_ms(self) -> int:
        return self.table.now_ms - self.table.round_started_ms

    @property
    def why_no_best_time(self) -> str:
        if self.options.rules != PRESETS[self.options.rule_set]:
            return "house rules"
        if self.options.seed is not None:
            return "a chosen seed"
        return "a change of level" if self.level_changed else ""

    def advance(self, elapsed_ms: float) -> None:
        if self.is_running:
            self.clock_ms += elapsed_ms
            self._run_to(int(self.clock_ms))

    def view(self, seat: int) -> View:
        """What the seat knows. A card that it played earlier in this frame lands first."""
        if self.table.seats[seat].flight:
            self.land()
        return self.match.view(seat)

    def play(self, seat: int, move: Move) -> None:
        if self.is_running:
            self.match.play(seat, move)
            self.table = self.match.table

    def land(self) -> None:
        """Run the tick on which people's cards land now, so that they are seen in the frame of the press.

        The engine is then up to a tick ahead of the clock, which catches up; nobody gains or loses time.
        """
        if any(self.table.seats[seat].flight for seat in self.options.people):
            self._run_to(self.table.now_ms + TICK_MS)

    def missed_move(self, seat: int, slot: int) -> Move | None:
        """The play that this card had until a moment ago. Trying it costs nothing and shows the lost race."""
        moves = (Move(slot, pile) for pile in range(2))
        recent = self.table.now_ms - JUST_TOO_LATE_MS
        return next((move for move in moves if self._fitted_until.get((seat, move), recent) > recent), None)

    def next_round(self) -> None:
        if self.table.phase == "round_over":
            self._run_to(self.table.now_ms + TICK_MS)
            self.clock_ms = self.table.now_ms

    def change_opponent(self, opponent: Opponent) -> None:
        self.match.set_player(1, opponent.player(self.options.rule_set))
        self.opponent, self.level_changed = opponent, True

    def take_events(self) -> list[Event]:
        events, self._events = self._events, []
        return events

    def to_store(self) -> tuple[SavedGame, GameRecord | None]:
        """Only a game with a record is timed: with two people, nobody knows who sat where."""
        record, replay = self.record(), self.match.replay()
        aided_ms = sorted({*self.pauses_ms, *self.hints_ms})
        chances = None
        if record:
            analysis = analyse(replay.timeline(), 0, aided_ms)
            record = record._replace(reaction_ms=analysis.median_ms())
            chances = json.dumps(analysis.chances, separators=(",", ":"))
        ending = {"won": "lost" if replay.winner else "won", "drawn": "draw"}.get(replay.ending, "unfinished")
        saved = SavedGame(
            played_at=_now(),
            rules=self.options.rule_set,
            opponent=self.opponent.spelling(self.options.rule_set) if self.opponent else None,
            result=ending,
            reaction_ms=record and record.reaction_ms,
            replay=replay.to_json(),
            aided_ms=json.dumps(aided_ms),
            chances=chances,
        )
        return saved, record

    def record(self) -> GameRecord | None:
        """Only a finished game against the computer is kept."""
        if not self.opponent or self.table.phase != "over" or self.match.failure:
            return None
        player = self.match.players[1]
        return GameRecord(
            played_at=_now(),
            rules=self.options.rule_set,
            opponent=self.opponent.spelling(self.options.rule_set),
            result="draw" if self.table.winner is None else "won" if self.table.winner == 0 else "lost",
            time_ms=self.table.now_ms,
            fastest_round_ms=min(self._rounds_won_ms, default=None),
            is_standard=not self.why_no_best_time,
            rounds_won=self.table.seats[0].rounds_won,
            rounds_lost=self.table.seats[1].rounds_won,
            opponent_ms=None if self.level_changed or not player else round(player.reflexes.reaction_ms),
        )

    def _run_to(self, time_ms: int) -> None:
        if time_ms < self.table.now_ms + TICK_MS:
            return
        for seat in self.options.people:
            self._fitted_until.update(
                {(seat, move): self.table.now_ms for move in self.table.seats[seat].moves}
            )
        events = self.match.advance_to(time_ms)
        self.table = self.match.table
        self._events += events
        for event in events:
            if event.kind == "deal" or (event.kind == "land" and event.seat in self.options.people):
                self._forget_moves(event.seat)
            elif event.kind == "round_over" and event.seat == 0:
                self._rounds_won_ms.append(self.round_ms)
        if not self.is_running:
            self.clock_ms = self.table.now_ms

    def _forget_moves(self, seat: int | None) -> None:
        kept = self._fitted_until.items()
        self._fitted_until = {key: until for key, until in kept if seat is not None and key[0] != seat}
