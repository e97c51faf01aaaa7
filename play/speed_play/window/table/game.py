"""One game with a person in it: the live match, its clock, and what it leaves in the records."""

import datetime
import json
import math
import uuid

from speed_agents.driver.live import LiveMatch
from speed_agents.policy import Player
from speed_env.rules import PRESETS, Rules
from speed_env.table import Event, Move, Table
from speed_env.view import View
from speed_play.coach.analysis import analyse
from speed_play.coach.presses import FREE_PAUSES, PressJudge, is_mashing
from speed_play.common.warm_up import rehearse
from speed_play.storage.opponents import Opponent
from speed_play.storage.records import GameRecord
from speed_play.storage.saved_games import Practice, SavedGame
from speed_play.window.game_options import GameOptions

TICK_MS = 10


def _making_room(options: GameOptions, player: Player | None) -> Rules:
    """A house rule's short hold limit gives way to a slow opponent, such as Even for a slow person."""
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
            [None, player],
            rules=_making_room(options, player),
            seed=options.seed,
            deck=options.deck,
            tick_ms=TICK_MS,
        )
        if player and player.policy.is_ours:
            rehearse(player)
        if options.start:
            self.match.take_up(*options.start)
        self.table: Table = self.match.table
        self.clock_ms = float(self.table.now_ms)
        self.judge = PressJudge()
        self.level_changed = False
        self.pauses_ms: list[int] = []
        self.hints_ms: list[int] = []
        """The game's time at each pause and each hint: a play just after one is no reaction."""
        self._studied_ms: set[int] = set()
        self._rounds_won_ms: list[int] = []
        self._key = uuid.uuid4().hex
        self._events = self.match.advance_to(self.table.now_ms)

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
    def practice(self) -> Practice:
        """Why the game counts for nothing. Mashing is judged on the whole game, so only at its end."""
        reasons: dict[Practice, object] = {
            "repeat": self.options.is_repeat,
            "level": self.level_changed,
            "hints": self.hints_ms,
            "pauses": len(self._studied_ms) > FREE_PAUSES,
            "mashing": self.table.phase == "over" and is_mashing(self.judge.presses[0]),
        }
        return next((reason for reason, holds in reasons.items() if holds and self.opponent), "")

    @property
    def why_no_best_time(self) -> str:
        """For a game that is no practice, and so still teaches the coach."""
        if self.options.rules != PRESETS[self.options.rule_set]:
            return "house rules"
        return "a chosen deal" if self.options.seed is not None and self.options.kind != "daily" else ""

    def note_pause(self) -> None:
        """With no card to play there is nothing to study."""
        self.pauses_ms.append(self.table.now_ms)
        if self.table.seats[0].moves:
            self._studied_ms.add(self.table.now_ms)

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
            chances = None if record.practice else json.dumps(analysis.chances, separators=(",", ":"))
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
            key=self._key,
            practice=self.practice,
            presses=json.dumps(self.judge.presses),
        )
        return saved, record

    def record(self) -> GameRecord | None:
        """Only a finished game against the computer is kept."""
        if not self.opponent or self.table.phase != "over" or self.match.failure:
            return None
        player, presses = self.match.players[1], self.judge.presses[0]
        return GameRecord(
            played_at=_now(),
            rules=self.options.rule_set,
            opponent=self.opponent.spelling(self.options.rule_set),
            result="draw" if self.table.winner is None else "won" if self.table.winner == 0 else "lost",
            time_ms=self.table.now_ms,
            fastest_round_ms=min(self._rounds_won_ms, default=None),
            is_standard=not (self.practice or self.why_no_best_time),
            rounds_won=self.table.seats[0].rounds_won,
            rounds_lost=self.table.seats[1].rounds_won,
            opponent_ms=None if self.level_changed or not player else round(player.reflexes.reaction_ms),
            key=self._key,
            practice=self.practice,
            presses=sum(presses),
            wrong_presses=presses.wrong,
            margin=None if self.table.winner is None else self.table.seats[1 - self.table.winner].cards_left,
            daily=self.options.day if self.options.is_first_daily_try else None,
        )

    def _run_to(self, time_ms: int) -> None:
        if time_ms < self.table.now_ms + TICK_MS:
            return
        before, events = self.table, self.match.advance_to(time_ms)
        self.table = self.match.table
        self._events += events
        self.judge.follow(before, events)
        if any((event.kind, event.seat) == ("round_over", 0) for event in events):
            self._rounds_won_ms.append(self.table.now_ms - self.table.round_started_ms)
        if not self.is_running:
            self.clock_ms = self.table.now_ms
