"""One game with a person in it: the live match, its clock, and what it leaves in the records."""

import datetime
import json
import math
import uuid
from dataclasses import replace

from speed_agents.driver.live import LiveMatch
from speed_agents.policy import Player
from speed_env.replay import Replay
from speed_env.rules import PRESETS, Rules
from speed_env.table import Event, Move, Table
from speed_env.view import View
from speed_play.coach.analysis import analyse
from speed_play.coach.presses import FREE_PAUSES, PressJudge, is_mashing
from speed_play.coach.warm_up import rehearse
from speed_play.storage.ladder import Rung, rung_of
from speed_play.storage.opponents import Opponent
from speed_play.storage.records import GameRecord
from speed_play.storage.saved_games import Practice, SavedGame
from speed_play.window.game_options import Duel, GameOptions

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
    """Making one may compile a search or start a bot's process, so it is done in the background."""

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
        if player:
            rehearse(player)
        if options.start:
            self.match.take_up(*options.start)
        self.table: Table = self.match.table
        self.clock_ms = float(self.table.now_ms)
        self.judge = PressJudge()
        self.earlier_opponents: list[str] = []
        self.pauses_ms: list[int] = []
        self.hints_ms: list[int] = []
        """The game's time at each pause and each hint: a play just after one is no reaction."""
        self._studied_ms: set[int] = set()
        self._rounds_won_ms: list[int] = []
        self._views: dict[int, View] = {}
        """Of the present table. One press asks for its seat's several times."""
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
        return ("You", self.opponent.label) if self.opponent else self.options.duel.names

    @property
    def rung(self) -> Rung | None:
        return rung_of(self.opponent.source) if self.opponent else None

    @property
    def duel(self) -> Duel:
        """With this game counted, once it is over, unless it was taken up from another."""
        counts = self.opponent is None and self.table.phase == "over" and not self.options.start
        duel, winner = self.options.duel, self.table.winner if counts else None
        return duel._replace(wins=(duel.wins[0] + (winner == 0), duel.wins[1] + (winner == 1)))

    @property
    def practice(self) -> Practice:
        """Why the game counts for nothing. Mashing is judged on the whole game, so only at its end."""
        reasons: dict[Practice, object] = {
            "repeat": self.options.is_repeat,
            "level": self.earlier_opponents,
            "hints": self.hints_ms,
            "pauses": len(self._studied_ms) > FREE_PAUSES,
            "mashing": self.table.phase == "over" and is_mashing(self.judge.presses[0]),
        }
        return next((reason for reason, holds in reasons.items() if holds and self.opponent), "")

    @property
    def why_no_best_time(self) -> str:
        """For a game that is no practice, and so still teaches the coach. Same rank has its own."""
        if Rules.preset(self.options.rules, same_rank=False) != PRESETS[self.options.rule_set]:
            return "house rules"
        return "a chosen deal" if self.options.seed is not None and self.options.kind != "daily" else ""

    def note_pause(self, is_asked_for: bool) -> None:
        """There is nothing to study with no card to play, or in a pause that hides the cards."""
        self.pauses_ms.append(self.table.now_ms)
        if is_asked_for and self.table.seats[0].moves:
            self._studied_ms.add(self.table.now_ms)

    def advance(self, elapsed_ms: float) -> None:
        if self.is_running:
            self.clock_ms += elapsed_ms
            self._run_to(int(self.clock_ms))

    def view(self, seat: int) -> View:
        """What the seat knows. A card that it played earlier in this frame lands first."""
        if self._is_landing(seat):
            self.land()
        if seat not in self._views:
            self._views[seat] = self.match.view(seat)
        return self._views[seat]

    def play(self, seat: int, move: Move) -> None:
        if self.is_running:
            self.match.play(seat, move, self.options.duel.delays_ms[seat])
            self.table, self._views = self.match.table, {}

    def land(self) -> None:
        """Run the tick on which people's cards land now, so that they are seen in the frame of the press.

        The engine is then up to a tick ahead of the clock, which catches up; nobody gains or loses time.
        """
        if any(map(self._is_landing, self.options.people)):
            self._run_to(self.table.now_ms + TICK_MS)

    def _is_landing(self, seat: int) -> bool:
        return self.table.seats[seat].flight is not None and not self.options.duel.delays_ms[seat]

    def next_round(self) -> None:
        if self.table.phase == "round_over":
            self._run_to(self.table.now_ms + TICK_MS)
            self.clock_ms = self.table.now_ms

    def change_opponent(self, opponent: Opponent) -> None:
        rehearse(player := opponent.player(self.options.rule_set))
        self.match.set_player(1, player)
        self.earlier_opponents.append(self.names[1])
        self.opponent = opponent

    def replay(self) -> Replay:
        """With the people's names, and all the opponents that took the far seat."""
        replay = self.match.replay()
        names = [each.name for each in replay.players] if self.opponent else [*self.names]
        if self.earlier_opponents:
            names[1] = ", then ".join([*self.earlier_opponents[-8:], self.names[1]])
        near, far = (replace(each, name=name) for each, name in zip(replay.players, names, strict=True))
        return replace(replay, players=(near, far))

    def take_events(self) -> list[Event]:
        events, self._events = self._events, []
        return events

    def to_store(self) -> tuple[SavedGame, GameRecord | None]:
        """Only a game with a record is timed: with two people, nobody knows who sat where."""
        record, replay = self.record(), self.replay()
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
            names=None if self.opponent else json.dumps(self.names),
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
            opponent_ms=None if self.earlier_opponents or not player else round(player.reflexes.reaction_ms),
            key=self._key,
            practice=self.practice,
            presses=sum(presses),
            wrong_presses=presses.wrong,
            margin=None if self.table.winner is None else self.table.seats[1 - self.table.winner].cards_left,
            daily=self.options.day if self.options.is_first_daily_try else None,
            same_rank=self.options.rules.same_rank,
            listed_as=self.opponent.listed_as(self.options.rule_set),
        )

    def _run_to(self, time_ms: int) -> None:
        if time_ms < self.table.now_ms + TICK_MS:
            return
        before, events = self.table, self.match.advance_to(time_ms)
        self.table, self._views = self.match.table, {}
        self._events += events
        self.judge.follow(before, events)
        if any((event.kind, event.seat) == ("round_over", 0) for event in events):
            self._rounds_won_ms.append(self.table.now_ms - self.table.round_started_ms)
        if not self.is_running:
            self.clock_ms = self.table.now_ms
