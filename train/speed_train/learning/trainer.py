"""Training, stage by stage, and the choice of the best policy. It touches no file.

A stage is a few updates on freshly dealt games. All its randomness comes from the run's seed and its own
number, so a run that goes on from the end of a stage repeats exactly what an unbroken one does.
"""

import contextlib
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch

from speed_agents.blas import ONE_BLAS_THREAD
from speed_agents.evaluation import Evaluation, evaluate
from speed_agents.policies.network import Layer, Network
from speed_agents.policy import Player
from speed_env.encodings import ENCODINGS
from speed_train.learning.devices import on_device
from speed_train.learning.league import Member, Opponents
from speed_train.learning.plan import Plan, Purpose
from speed_train.learning.ppo import BatchPPO
from speed_train.learning.start import fitted

STAGE_STEPS = 256
"""Decisions in each row of the batch in a stage: about ten rounds."""
SELECTIONS = 20


class Point(NamedTuple):
    """A point of the learning curve."""

    steps: float
    seconds: float
    training_win_rate: float
    win_rate: float
    low: float
    high: float


@dataclass(frozen=True)
class Candidate:
    actor: Network
    critic: list[Layer]
    steps: int


class Trainer:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.config, self.reflexes = plan, plan.config, plan.config.learners_reflexes[0]
        self.opponents = Opponents(plan.config, plan.opponents)
        self.stages, self.seconds = 0, 0.0
        self.curve: list[Point] = []
        with self._threads():
            self.model = BatchPPO(self.opponents.seat(0), plan.config, self.plan.seed(Purpose.WEIGHTS))
        self.best = self.latest()

    @property
    def steps(self) -> int:
        return self.model.num_timesteps

    @property
    def progress(self) -> float:
        """From 0 to 1."""
        if self.config.minutes is not None:
            return min(1.0, self.seconds / (60 * self.config.minutes))
        return min(1.0, self.steps / (self.config.steps or 1))

    def latest(self) -> Candidate:
        actor, critic = self.model.policy.plain_layers()
        return Candidate(
            Network(actor, ENCODINGS[self.config.encoding], self.config.activation), critic, self.steps
        )

    def start_from(self, network: Network) -> None:
        """It is the curve's first point, so it stays the best unless training does better."""
        self.model.policy.set_actor(fitted(network, self.config))
        with self._threads():
            self._select(math.nan)

    def add_self(self, network: Network, steps: int) -> None:
        self.opponents.add_self(on_device(network, self.model.device), steps)

    def train_stage(self) -> tuple[float, Point | None]:
        """The win rate in the stage's own games (NaN if too few ended), and the curve's new point, if any."""
        selections_before = int(self.progress * SELECTIONS)
        with self._threads():
            win_rate = self._learn()
            if self.opponents.wants_new_self(self.steps):
                self.add_self(self.latest().actor, self.steps)
            is_due = int(self.progress * SELECTIONS) > selections_before or self.stages == 1
            return win_rate, self._select(win_rate) if is_due else None

    def _learn(self) -> float:
        batch, endings = self.opponents.seat(self.plan.seed(Purpose.LEAGUE, self.stages)), []
        updates = math.ceil(STAGE_STEPS / self.config.n_steps)
        with contextlib.closing(batch.driver):
            self.model.deal(batch, self.plan.seed(Purpose.TRAINING, self.stages))
            for _ in range(updates):
                with self._timed():
                    endings.append(self.model.improve(1 - self.progress))
                if self.progress == 1:
                    break
        self.stages += 1
        ended = np.concatenate(endings)
        self.opponents.record(ended)
        if len(endings) < updates or not ended.size:
            return math.nan  # In a stage that was cut short only the quickest rounds end.
        return (1 + float(ended["result"].mean())) / 2

    def _select(self, training_win_rate: float) -> Point:
        latest = self.latest()
        with self._timed():
            rates = self._rates(latest, Purpose.SELECTION, self.config.games // 20 * 2)
        point = Point(self.steps, self.seconds, training_win_rate, *rates)
        if all(point.win_rate >= earlier.win_rate for earlier in self.curve):
            self.best = latest
        self.curve.append(point)
        return point

    def choose(self) -> Candidate:
        """The best so far was probably lucky, so it plays off against the latest on new deals."""
        if self.best.steps == self.steps:
            return self.best
        games = self.config.games // 4 * 2
        with self._threads():
            return max(
                self.latest(), self.best, key=lambda each: self._rates(each, Purpose.RUN_OFF, games)[0]
            )

    def measure(self, chosen: Candidate, name: str, *, also_at_equal_reflexes: bool) -> list[Evaluation]:
        """The result against each judge."""
        judges, choices = list(self.opponents.judges), self.config.learners_reflexes
        if also_at_equal_reflexes:
            judges += [
                Member(each.player.at(self.reflexes))
                for each in judges
                if each.keeps_reflexes and [each.player.reflexes] != choices
            ]
        distinct = {
            (id(each.player.policy), each.player.reflexes, each.keeps_reflexes and len(choices) > 1): each
            for each in judges
        }
        player = Player(name, chosen.actor, self.reflexes)
        with self._threads():
            return [
                self._evaluate(player, judge, Purpose.REPORT, self.config.games)
                for judge in distinct.values()
            ]

    def _rates(self, candidate: Candidate, purpose: Purpose, games: int) -> list[float]:
        """The win rate and the ends of its interval, each averaged over the judges."""
        player = Player("the learner", candidate.actor, self.reflexes)
        results = [self._evaluate(player, judge, purpose, games) for judge in self.opponents.judges]
        return [
            float(rate) for rate in np.mean([(each.win_rate, *each.interval) for each in results], axis=0)
        ]

    def _evaluate(self, player: Player, judge: Member, purpose: Purpose, games: int) -> Evaluation:
        """A judge that keeps its reflexes meets the learner at its first."""
        shared = None if judge.keeps_reflexes else self.config.learners_reflexes
        return evaluate(
            player,
            judge.player,
            reflexes=shared,
            games=games,
            rules=self.config.round_rules,
            seed=self.plan.seed(purpose),
            threads=self.config.threads_in_use,
        )

    @contextlib.contextmanager
    def _timed(self) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.seconds += time.perf_counter() - started

    @contextlib.contextmanager
    def _threads(self) -> Iterator[None]:
        """A sum that a library shares among threads depends on their number, so we share whole jobs."""
        before = torch.get_num_threads()
        with ONE_BLAS_THREAD:
            torch.set_num_threads(1)
            try:
                yield
            finally:
                torch.set_num_threads(before)
