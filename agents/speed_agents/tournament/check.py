"""Tries a player out as a tournament would, and says what its author should know."""

import contextlib
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from speed_agents.evaluation import Score, deal_pairs, play_pairs, thinking_note
from speed_agents.hosting.chooser import HostedGame
from speed_agents.hosting.forfeits import ForfeitingChooser, Traces
from speed_agents.hosting.host import BotError
from speed_agents.hosting.pool import HOSTS_OF_A_PAIRING, HostPool
from speed_agents.hosting.python_host import PythonHost
from speed_agents.hosting.sandbox.box import SandboxError
from speed_agents.policies.confinement import Confinement
from speed_agents.policies.scripted import SCRIPTED
from speed_agents.policy import Chooser, Player, Policy, Question
from speed_agents.tournament import worker_bots
from speed_agents.tournament.entering.entrants import Entrant, listed
from speed_agents.tournament.jobs import Conditions
from speed_agents.tournament.lone_copies import MAKE_A_FOLDER
from speed_agents.tournament.report import wording
from speed_env.errors import InputError
from speed_env.reflexes import check_hold_limit
from speed_env.support.arrays import Array
from speed_env.table import WAIT, Move
from speed_env.view import View, view_of

TIME_BUDGET_S = 15
_MAX_BATCH = 50
_GAMES_REPEATED, _SECONDS_TO_REPEAT, _LINES_SHOWN = 20, 3, 5
_OPPONENT = SCRIPTED["hard"]


@dataclass(frozen=True)
class Finding:
    verdict: Literal["ok", "note", "WARN", "FAIL"]
    """With a warning it is fit only for a tournament that trusts it."""
    topic: str
    text: str
    detail: str = ""


@dataclass
class _Record:
    score: Score = field(default_factory=Score)
    moves: int = 0
    illegal: int = 0
    first_illegal: tuple[View, Move] | None = None
    games: list[HostedGame] = field(default_factory=list)
    """A hosted bot's first few."""
    traces: Traces = field(default_factory=Traces)
    failure: BotError | None = None

    def note(self, view: View, action: int) -> None:
        self.moves += 1
        if action > WAIT and not _is_legal(view, move := Move.from_action(action)):
            self.illegal += 1
            self.first_illegal = self.first_illegal or (view, move)


class _Watched(Policy, Chooser):
    """Passes a policy's answers on, and notes them."""

    def __init__(self, policy: Policy, record: _Record) -> None:
        self._policy, self._chooser, self._record = policy, policy.chooser(), record

    @property
    def plays_ahead(self) -> bool:
        return self._policy.plays_ahead

    def chooser(self) -> Chooser:
        return self

    def __call__(self, question: Question) -> Array:
        actions, self.thinking_s = self._chooser(question), self._chooser.thinking_s
        for view, action in zip(question.views(), actions.tolist(), strict=True):
            self._record.note(view, action)
        return actions


def _is_legal(view: View, move: Move) -> bool:
    return view.hand[move.slot] is not None if view.plays_ahead else move in view.moves


class BotCheck:
    """An entry of a class is confined throughout. Any other bot is tried that way at the end."""

    _pool: HostPool

    def __init__(
        self, entrant: Entrant, conditions: Conditions, confinement: Confinement | None, scratch: Path
    ) -> None:
        check_hold_limit(conditions.rules, entrant.reflexes, entrant.name)
        self._entrant = entrant.confined(confinement) if entrant.is_confined else entrant
        self._conditions, self._confinement, self._scratch = conditions, confinement, scratch
        self._record = _Record()

    def findings(self, pairs: int) -> Iterator[Finding]:
        """From that many deals, or fewer for a bot that is too slow for them in `TIME_BUDGET_S`."""
        try:
            with worker_bots.pool_on_own_core(HOSTS_OF_A_PAIRING) as self._pool:
                yield from self._findings(pairs)
        finally:
            worker_bots.dismiss()

    def _findings(self, pairs: int) -> Iterator[Finding]:
        bot, record, started = self._entrant.bot_file, self._record, time.monotonic()
        if bot:
            try:
                with self._chooser(self._entrant) as chooser:
                    chooser.prepare()
            except BotError as error:
                yield Finding("FAIL", "loads", str(error), error.traceback)
                yield from _printed(chooser.output, error)
                return
            record.traces.add(chooser.traces)
        yield Finding("ok", "loads", f"in {time.monotonic() - started:.1f} s" if bot else "yes")

        self._play(pairs)
        if record.failure is not None:
            yield Finding("FAIL", "plays", str(record.failure), record.failure.traceback)
            yield from _printed(record.traces.output, record.failure)
            return
        unit = wording.game_unit(self._conditions.rules.rounds_to_win)
        yield Finding("ok", "plays", f"{record.score.games:,} {unit} without a failure")
        yield _legality(record)
        if self._entrant.plays_ahead(record.traces):
            yield _throws_ahead(record) if self._conditions.rules.play_ahead else _RULE_IS_OFF
        if bot:
            yield self._speed()
            yield (repeats := self._repeats())
            yield self._confined(is_steady=repeats in (_REPEATS, _SHARED_NOTES))
            yield from _printed(record.traces.output)
        if forced := record.score.counts[0]["forced"]:
            yield Finding("note", "waits", f"it held on until the hold limit played for it {forced:,} times")
        yield self._strength()

    @contextlib.contextmanager
    def _chooser(self, entrant: Entrant) -> Iterator[ForfeitingChooser]:
        assert entrant.bot_file
        chooser = ForfeitingChooser(entrant.bot_file, self._pool, self._conditions.time_limits)
        with contextlib.closing(chooser):
            yield chooser

    def _play(self, pairs: int) -> None:
        play_pairs(_OPPONENT, _OPPONENT, self._conditions.rules, 0, range(1))  # It may have to compile.
        last, started = range(0), time.monotonic()
        while last.stop < pairs and self._record.failure is None:
            spent = time.monotonic() - started
            affordable = int((TIME_BUDGET_S - spent) * last.stop / spent) if last else 1
            if affordable < 1:
                break
            last = range(last.stop, min(pairs, last.stop + min(affordable, 4 * len(last) + 1, _MAX_BATCH)))
            if self._entrant.bot_file:
                self._play_hosted(last)
            else:
                policy = self._entrant.policy
                policy = _Watched(policy, self._record) if policy.strategy is None else policy
                self._play_deals(policy, last, lambda: False)

    def _play_hosted(self, deals: range) -> None:
        record = self._record
        with self._chooser(self._entrant) as chooser:
            chooser.prepare()
            self._play_deals(chooser, deals, lambda: bool(chooser.failures))
        record.traces.add(chooser.traces)
        record.failure = chooser.failures[0][1] if chooser.failures else None
        for game in chooser.games.values():
            if (
                len(record.games) < _GAMES_REPEATED
                and sum(e.spent_s for e in record.games) < _SECONDS_TO_REPEAT
            ):
                record.games.append(game)
            for sight, action in game.moves:
                record.note(view_of(sight, game.rules), action)

    def _play_deals(self, policy: Policy, deals: range, has_failed: Callable[[], bool]) -> None:
        entrant, conditions = self._entrant, self._conditions
        player, opponent = Player(entrant.name, policy, entrant.reflexes), _OPPONENT.at(entrant.reflexes)
        with contextlib.closing(
            deal_pairs(player, opponent, conditions.rules, conditions.seed, deals)
        ) as driver:
            driver.play_out(conditions.charge_thinking, has_failed)
        self._record.score.add(Score.of(driver))

    def _repeats(self) -> Finding:
        """Its first games are shown to it again: in the same process, in a new one, and two at once."""
        games = self._record.games
        with self._chooser(self._entrant) as chooser:
            if all(map(chooser.repeats, games)):
                return _SHARED_NOTES if _mixes_games_up(chooser, games) else _REPEATS
        self._pool.clear()
        with self._chooser(self._entrant) as chooser:
            return _LASTING_NOTES if all(map(chooser.repeats, games)) else _UNSEEDED

    def _confined(self, is_steady: bool) -> Finding:
        entrant = self._entrant
        if self._confinement is None:
            return Finding("note", "confined", "not tried, since it is --trusted")
        if entrant.is_confined:
            return Finding("ok", "confined", "all this was in its sandbox")
        try:
            copy = entrant.copied(self._scratch) if entrant.is_lone else entrant
            with self._chooser(copy.confined(self._confinement)) as chooser:
                chooser.prepare()
                is_same = all(map(chooser.repeats, self._record.games))
            if chooser.failures:
                raise chooser.failures[0][1]
            if is_same or not is_steady:
                return Finding("ok", "confined", "it also works in the sandbox that a class's entries get")
            fault, detail = "it would choose other cards", ""
        except SandboxError as error:
            return Finding("note", "confined", f"could not try it as a class's entry, since {error.cause}")
        except InputError as error:
            fault, detail = f"it would fail: {error}", getattr(error, "traceback", "")
        if entrant.is_lone and entrant.files:
            held, advice = listed(list(entrant.files.hashes)), MAKE_A_FOLDER.format(entrant.files.main)
            detail += f"\nThe sandbox had only {held}. If it needs more, {advice}."
        return Finding("WARN", "confined", f"as a class's entry {fault}", detail.strip("\n"))

    def _speed(self) -> Finding:
        limits, reflexes = self._conditions.time_limits, self._entrant.reflexes
        thinking = self._record.traces.thinking
        mean_ms = 1000 * thinking.seconds / max(1, thinking.moves)
        game_s = thinking.seconds / self._record.score.games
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

    def _strength(self) -> Finding:
        score = self._record.score
        rate, interval = wording.percent(score.win_rate), wording.percent_range(score.interval)
        text = f"{rate}% against {_OPPONENT.name} (95% interval {interval}), both at {self._entrant.reflexes}"
        charge = self._conditions.charge_thinking
        return Finding("ok", "wins", text, thinking_note(charge).capitalize() if charge else "")


def _mixes_games_up(chooser: ForfeitingChooser, games: list[HostedGame]) -> bool:
    """Whether a Python bot's choices change when two instances play side by side."""
    if not isinstance(host := chooser.host_for(0), PythonHost):
        return False
    try:
        for pair in zip(games[::2], games[1::2], strict=False):
            for instance, game in enumerate(pair):
                host.turn_to(instance)
                host.start_game(game.rules, game.seed, chooser.limits)
            for moves in zip(pair[0].moves, pair[1].moves, strict=False):
                for instance, (sight, action) in enumerate(moves):
                    host.turn_to(instance)
                    if host.ask(sight) != action:
                        return True
    except BotError:
        return True
    return False


def _legality(record: _Record) -> Finding:
    if record.first_illegal is None:
        ahead = " or was thrown ahead" if record.score.counts[0]["thrown_ahead"] else ""
        return Finding("ok", "legal", f"every card that it played fitted{ahead}")
    view, move = record.first_illegal
    fault = "named an empty slot" if view.plays_ahead else "did not fit: choose from view.moves"
    if view.rules.play_ahead and not view.plays_ahead:
        fault += ", or opt in with plays_ahead"
    return Finding(
        "FAIL",
        "legal",
        f"{record.illegal:,} of {record.moves:,} moves {fault}",
        f"With hand {view.hand} and piles {view.piles} it returned {move}.",
    )


def _throws_ahead(record: _Record) -> Finding:
    thrown, landed = (record.score.counts[0][name] for name in ("thrown_ahead", "landed_ahead"))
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
_REPEATS = Finding("ok", "repeats", "shown the same games again, it made the same choices")
_SHARED_NOTES = Finding(
    "note",
    "notes",
    "tournaments suit it, but its games get mixed up in `evaluate` and vector envs, which play many at once",
    _WHERE_NOTES_GO,
)
_LASTING_NOTES = Finding(
    "note",
    "notes",
    "its choices depend on its earlier games, so a tournament with it cannot be reproduced",
    _WHERE_NOTES_GO + ' A program starts afresh when "game" changes.',
)
_UNSEEDED = Finding(
    "note",
    "repeats",
    "shown the same games again, it chose otherwise, so a tournament with it cannot be reproduced",
    'Draw from self.rng, or in a program from "seed", and go by neither the time nor a file that it writes.',
)
