"""Tries a player out as a tournament would, and says what its author should know."""

import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from speed_agents.evaluation import Score, play_pairs, thinking_note
from speed_agents.hosting.forfeits import ForfeitingChooser
from speed_agents.hosting.host import BotError, Traces
from speed_agents.hosting.pool import HostPool
from speed_agents.policies.scripted import SCRIPTED
from speed_agents.policy import Chooser, Player, Policy, Question
from speed_agents.tournament.entering.entrants import Entrant
from speed_agents.tournament.jobs import Conditions
from speed_agents.tournament.report import wording
from speed_env.reflexes import check_hold_limit
from speed_env.support.arrays import Array
from speed_env.table import WAIT, Move
from speed_env.view import View

TIME_BUDGET_S = 15
_MAX_BATCH = 50
_DEALS_REPEATED, _SLOWEST_GAME_TO_REPEAT_S, _LINES_SHOWN = 12, 10, 5
_OPPONENT = SCRIPTED["hard"]


@dataclass(frozen=True)
class Finding:
    verdict: Literal["ok", "note", "FAIL"]
    topic: str
    text: str
    detail: str = ""


@dataclass
class _Notes:
    actions: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    """By the key of each game's seat."""
    traces: Traces = field(default_factory=Traces)
    illegal: int = 0
    first_illegal: tuple[View, Move] | None = None
    failure: BotError | None = None
    score: Score = field(default_factory=Score)


class _Watched(Policy, Chooser):
    """Passes a chooser's answers on, and notes the plays that it may not make."""

    def __init__(self, policy: Policy, notes: _Notes, is_alone: bool) -> None:
        self._policy, self._chooser, self._notes, self._is_alone = policy, policy.chooser(), notes, is_alone

    @property
    def plays_ahead(self) -> bool:
        return self._policy.plays_ahead

    @property
    def games_at_once(self) -> int | None:
        return 1 if self._is_alone else getattr(self._chooser, "games_at_once", None)

    def chooser(self) -> Chooser:
        return self

    def __call__(self, question: Question) -> Array:
        actions, notes = self._chooser(question), self._notes
        self.thinking_s = self._chooser.thinking_s
        for view, action, stream in zip(
            question.views(), actions.tolist(), question.streams.tolist(), strict=True
        ):
            notes.actions[stream].append(action)
            if action > WAIT and not _is_legal(view, move := Move.from_action(action)):
                notes.illegal += 1
                notes.first_illegal = notes.first_illegal or (view, move)
        return actions


def _is_legal(view: View, move: Move) -> bool:
    return view.hand[move.slot] is not None if view.plays_ahead else move in view.moves


class BotCheck:
    def __init__(self, entrant: Entrant, conditions: Conditions) -> None:
        check_hold_limit(conditions.rules, entrant.reflexes, entrant.name)
        self._entrant, self._conditions, self._pool = entrant, conditions, HostPool(capacity=1)

    def findings(self, pairs: int) -> Iterator[Finding]:
        """From that many deals, or fewer for a bot that is too slow for them in `TIME_BUDGET_S`."""
        try:
            yield from self._findings(pairs)
        finally:
            self._pool.clear()

    def _findings(self, pairs: int) -> Iterator[Finding]:
        bot, started = self._entrant.bot_file, time.monotonic()
        try:
            self._plays_ahead = self._pool.warm(bot) if bot else self._entrant.policy.plays_ahead
        except BotError as error:
            yield Finding("FAIL", "loads", str(error), error.traceback)
            yield from _printed(error.output, error)
            return
        yield Finding("ok", "loads", f"in {time.monotonic() - started:.1f} s" if bot else "yes")

        play_pairs(_OPPONENT, _OPPONENT, self._conditions.rules, 0, range(1))  # It may have to compile.
        notes, started = _Notes(), time.monotonic()
        last = range(0)
        while last.stop < pairs and notes.failure is None:
            spent = time.monotonic() - started
            affordable = int((TIME_BUDGET_S - spent) * last.stop / spent) if last else 1
            if affordable < 1:
                break
            last = range(last.stop, min(pairs, last.stop + min(affordable, 4 * len(last) + 1, _MAX_BATCH)))
            self._play(last, notes)
        if notes.failure is not None:
            yield Finding("FAIL", "plays", str(notes.failure), notes.failure.traceback)
            if bot and not bot.program:
                yield from (each for each in self._memory(last) if each.verdict == "FAIL")
            yield from _printed(notes.traces.output, notes.failure)
            return
        unit = wording.game_unit(self._conditions.rules.rounds_to_win)
        yield Finding("ok", "plays", f"{notes.score.games:,} {unit} without a failure")
        yield _legality(notes)
        if self._plays_ahead:
            yield _throws_ahead(notes) if self._conditions.rules.play_ahead else _RULE_IS_OFF
        if bot:
            yield self._speed(notes)
            if notes.traces.thinking.seconds / notes.score.games < _SLOWEST_GAME_TO_REPEAT_S:
                yield from self._memory(range(min(_DEALS_REPEATED, max(1, last.stop // 4))))
            else:
                yield Finding("note", "repeats", "it is too slow to try")
            yield from _printed(notes.traces.output)
        if forced := notes.score.counts[0]["forced"]:
            yield Finding("note", "waits", f"it held on until the hold limit played for it {forced:,} times")
        yield self._strength(notes)

    def _memory(self, deals: range) -> Iterator[Finding]:
        """Whether its games are the same one by one as all at once, which is how a tournament plays them."""

        def play(is_alone: bool, is_fresh: bool = False) -> _Notes:
            if is_fresh:
                self._pool.clear()
            self._play(deals, notes := _Notes(), is_alone, is_repeated=True)
            return notes

        alone = play(is_alone=True, is_fresh=True)
        if alone.failure:
            return
        together = play(is_alone=False)
        if alone.actions == together.actions:
            yield Finding("ok", "repeats", "the same seed gave the same games, one by one and all at once")
        elif [play(True, is_fresh=True).actions, play(False).actions] != [alone.actions, together.actions]:
            yield _UNSEEDED
        else:
            yield _MIXED_NOTES if play(is_alone=True).actions == alone.actions else _LASTING_NOTES

    def _play(self, deals: range, notes: _Notes, is_alone: bool = False, is_repeated: bool = False) -> None:
        entrant, conditions, hosted = self._entrant, self._conditions, None
        policy = entrant.policy
        if entrant.bot_file:
            policy = hosted = ForfeitingChooser(
                entrant.bot_file,
                self._pool,
                conditions.time_limits,
                1,
                plays_ahead=self._plays_ahead,
                steady_chance=is_repeated,
            )
        if policy.strategy is None:
            policy = _Watched(policy, notes, is_alone)
        player, opponent = Player(entrant.name, policy, entrant.reflexes), _OPPONENT.at(entrant.reflexes)
        charge = 0 if is_repeated else conditions.charge_thinking
        try:
            driver = play_pairs(player, opponent, conditions.rules, conditions.seed, deals, charge=charge)
        finally:
            if hosted:
                hosted.close()
        if hosted:
            notes.traces.add(hosted.traces)
            notes.failure = hosted.failures[0][1] if hosted.failures else None
        notes.score.add(Score.of(driver))

    def _speed(self, notes: _Notes) -> Finding:
        limits, reflexes = self._conditions.time_limits, self._entrant.reflexes
        thinking = notes.traces.thinking
        mean_ms, game_s = (
            1000 * thinking.seconds / max(1, thinking.moves),
            thinking.seconds / notes.score.games,
        )
        text = (
            f"{mean_ms:,.3f} ms a move, {1000 * thinking.slowest_s:,.1f} ms at the slowest (the limit is "
            f"{limits.move_s:g} s), {1000 * game_s:,.1f} ms a game"
        )
        if limits.broken_by(2 * thinking.slowest_s, 2 * game_s):
            return Finding("note", "speed", text, "On a busier machine it would pass a timeout and forfeit.")
        if mean_ms > (reflexes.chain_ms or reflexes.reaction_ms) * (1 - reflexes.jitter):
            return Finding(
                "note", "speed", text, "At these reflexes, its cards would be late in the game window."
            )
        return Finding("ok", "speed", text)

    def _strength(self, notes: _Notes) -> Finding:
        rate, interval = wording.percent(notes.score.win_rate), wording.percent_range(notes.score.interval)
        text = f"{rate}% against {_OPPONENT.name} (95% interval {interval}), both at {self._entrant.reflexes}"
        charge = self._conditions.charge_thinking
        return Finding("ok", "wins", text, thinking_note(charge).capitalize() if charge else "")


def _legality(notes: _Notes) -> Finding:
    if notes.first_illegal is None:
        return Finding(
            "ok",
            "legal",
            "every card that it played fitted or was thrown ahead"
            if notes.score.counts[0]["thrown_ahead"]
            else "every card that it played fitted",
        )
    (view, move), moves = notes.first_illegal, sum(map(len, notes.actions.values()))
    fault = "named an empty slot" if view.plays_ahead else "did not fit: choose from view.moves"
    if view.rules.play_ahead and not view.plays_ahead:
        fault += ", or opt in with plays_ahead"
    return Finding(
        "FAIL",
        "legal",
        f"{notes.illegal:,} of {moves:,} moves {fault}",
        f"With hand {view.hand} and piles {view.piles} it returned {move}.",
    )


def _throws_ahead(notes: _Notes) -> Finding:
    thrown, landed = (notes.score.counts[0][name] for name in ("thrown_ahead", "landed_ahead"))
    return Finding("ok", "ahead", f"it threw {thrown:,} cards ahead, and {landed:,} of them landed")


def _printed(output: str, failure: BotError | None = None) -> Iterator[Finding]:
    if output.strip() and not (failure and output.strip() in failure.traceback):
        first_lines = "\n".join(line[:200] for line in output.strip().splitlines()[:_LINES_SHOWN])
        yield Finding("note", "prints", "its first lines were", first_lines)


_RULE_IS_OFF = Finding(
    "note", "ahead", "it plays ahead, but that rule is off: add --house-rules play_ahead=true"
)
_WHERE_NOTES_GO = (
    "Keep a game's notes in attributes of self that __init__ sets, and not in a global, in an attribute\n"
    "of the class or in a default argument. Draw from self.rng."
)
_MIXED_NOTES = Finding(
    "FAIL",
    "notes",
    "it gets other games' notes when many run at once in its process, as they do in a tournament",
    _WHERE_NOTES_GO,
)
_LASTING_NOTES = Finding(
    "note",
    "notes",
    "its choices depend on its other games, so a tournament with it cannot be reproduced",
    _WHERE_NOTES_GO + ' A program starts afresh when "game" changes.',
)
_UNSEEDED = Finding(
    "note",
    "repeats",
    "the same seed gave other games, so a tournament with it cannot be reproduced",
    'Draw from self.rng, or in a program from "seed", and go by neither the time nor a file that it writes.',
)
