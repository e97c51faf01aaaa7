"""Tries a player out as a tournament would, and says what its author should know."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from speed_agents.driver.batch import COUNTS
from speed_agents.evaluation import counts_by_player, half_points, pair_interval, play_pairs, thinking_note
from speed_agents.hosting.forfeits import ForfeitingChooser
from speed_agents.hosting.host import BotError
from speed_agents.hosting.pool import HostPool
from speed_agents.policies.scripted import SCRIPTED
from speed_agents.policy import Chooser, Player, Policy, Question
from speed_agents.tournament.entrants import Entrant
from speed_agents.tournament.jobs import Conditions
from speed_agents.tournament.report import wording
from speed_env.reflexes import check_hold_limit
from speed_env.support.arrays import Array
from speed_env.table import WAIT, Move
from speed_env.view import View

TIME_BUDGET_S = 15
_MAX_BATCH = 50
_OPPONENT = "hard"


@dataclass(frozen=True)
class Finding:
    verdict: Literal["ok", "note", "FAIL"]
    topic: str
    text: str
    detail: str = ""


@dataclass
class _Notes:
    actions: bytearray = field(default_factory=bytearray)
    seconds: float = 0.0
    slowest_s: float = 0.0
    illegal: int = 0
    first_illegal: tuple[View, Move] | None = None
    failure: BotError | None = None
    forced: int = 0
    pair_scores: Array = field(default_factory=lambda: np.zeros(5, np.int64))

    @property
    def games(self) -> int:
        return 2 * int(self.pair_scores.sum())


class _Watched(Policy, Chooser):
    """Passes a chooser's answers on, and notes the plays that do not fit."""

    def __init__(self, chooser: Chooser, notes: _Notes) -> None:
        self._chooser, self._notes = chooser, notes

    def chooser(self) -> Chooser:
        return self

    def __call__(self, question: Question) -> Array:
        actions, notes = self._chooser(question), self._notes
        self.thinking_s = self._chooser.thinking_s
        notes.actions += actions.astype(np.int8).tobytes()
        for view, action in zip(question.views(), actions.tolist(), strict=True):
            if action > WAIT and (move := Move.from_action(action)) not in view.moves:
                notes.illegal += 1
                notes.first_illegal = notes.first_illegal or (view, move)
        return actions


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
            if bot:
                self._pool.warm(bot)
        except BotError as error:
            yield Finding("FAIL", "loads", str(error), error.traceback)
            return
        yield Finding("ok", "loads", f"in {time.monotonic() - started:.1f} s" if bot else "yes")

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
            return
        yield Finding("ok", "plays", f"{notes.games:,} {self._unit} without a failure")
        yield _legality(notes)
        if bot:
            yield self._speed(notes)
        if bot and not self._conditions.charge_thinking:
            again = _Notes()
            self._play(range(1), again)
            yield _repeatability(notes.actions.startswith(again.actions))
        if notes.forced:
            yield Finding(
                "note", "waits", f"it held on until the hold limit played for it {notes.forced:,} times"
            )
        yield self._strength(notes)

    @property
    def _unit(self) -> str:
        return wording.game_unit(self._conditions.rules.rounds_to_win)

    def _play(self, deals: range, notes: _Notes) -> None:
        entrant, conditions, hosted = self._entrant, self._conditions, None
        policy = entrant.policy
        if entrant.bot_file:
            policy = hosted = ForfeitingChooser(entrant.bot_file, self._pool, conditions.move_timeout_s, 1)
        if policy.strategy is None:
            policy = _Watched(policy.chooser(), notes)
        player, opponent = Player(entrant.name, policy, entrant.reflexes), SCRIPTED[_OPPONENT]
        try:
            driver = play_pairs(
                player,
                opponent.at(entrant.reflexes),
                conditions.rules,
                conditions.seed,
                deals,
                charge=conditions.charge_thinking,
            )
        finally:
            if hosted:
                hosted.close()
        if hosted:
            notes.seconds += hosted.seconds
            notes.slowest_s = max(notes.slowest_s, hosted.slowest_s)
            notes.failure = hosted.failures[0][1] if hosted.failures else None
        notes.forced += int(counts_by_player(driver)[0, COUNTS.index("forced")])
        notes.pair_scores += np.bincount(half_points(driver).sum(axis=1), minlength=5)

    def _speed(self, notes: _Notes) -> Finding:
        limit_s, reflexes = self._conditions.move_timeout_s, self._entrant.reflexes
        mean_ms, slowest_ms = 1000 * notes.seconds / max(1, len(notes.actions)), 1000 * notes.slowest_s
        text = f"{mean_ms:,.3f} ms a move, {slowest_ms:,.1f} ms at the slowest; the limit is {limit_s:g} s"
        if notes.slowest_s > limit_s / 2:
            return Finding("note", "speed", text, "On a busier machine it would pass the limit and forfeit.")
        if mean_ms > (reflexes.chain_ms or reflexes.reaction_ms) * (1 - reflexes.jitter):
            return Finding(
                "note", "speed", text, "In the game window, thinking for so long makes its cards late."
            )
        return Finding("ok", "speed", text)

    def _strength(self, notes: _Notes) -> Finding:
        rate = float(notes.pair_scores @ np.linspace(0, 1, 5)) / (notes.games / 2)
        return Finding(
            "ok",
            "wins",
            f"{wording.percent(rate)}% against {_OPPONENT} (95% interval "
            f"{wording.percent_range(pair_interval(notes.pair_scores))}), both at {self._entrant.reflexes}",
            thinking_note(charge).capitalize() if (charge := self._conditions.charge_thinking) else "",
        )


def _legality(notes: _Notes) -> Finding:
    if notes.first_illegal is None:
        return Finding("ok", "legal", "every card that it played fitted")
    view, move = notes.first_illegal
    return Finding(
        "FAIL",
        "legal",
        f"{notes.illegal:,} of {len(notes.actions):,} moves did not fit: choose from view.moves",
        f"With hand {view.hand} and piles {view.piles} it returned {move}.",
    )


def _repeatability(repeats: bool) -> Finding:
    if repeats:
        return Finding("ok", "repeats", "the same seed gave the same games")
    return Finding(
        "note",
        "repeats",
        "the same seed gave other games, so a tournament with it cannot be reproduced",
        "Draw from self.rng, and keep nothing from one game to the next.",
    )
