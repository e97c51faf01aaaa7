"""Games in which a learner holds seat 0: what the Gymnasium envs, the SB3 `VecEnv` and the league share."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from speed_agents.driver import loop
from speed_agents.driver.batch import NO_ACTIONS, Driver
from speed_agents.players import PlayerLike, load
from speed_agents.policies.scripted import Scripted
from speed_agents.policy import Player, split_spelling
from speed_env.encodings import encoding_named
from speed_env.engine.games import NO_CHOICES, NO_DECK, reflex_state
from speed_env.engine.rewards import check_shaping
from speed_env.errors import InputError, StateError, flag, shown
from speed_env.reflexes import ReflexesLike, first_of, reflex_choices
from speed_env.rules import Rules
from speed_env.support import slices
from speed_env.support.arrays import Array, Outputs

LEARNER, OPPONENT = 0, 1
LearnerReflexes = ReflexesLike | Sequence[ReflexesLike]


class LearnerBatch:
    """Steps from one of the learner's choices to the next.

    After a step, `step_results` holds each row's reward and result and `final_observations` the last
    observation of each game that ended. Both are written over by the next step.
    """

    def __init__(
        self,
        count: int,
        opponent: PlayerLike,
        reflexes: LearnerReflexes,
        rules: str | Rules,
        *,
        tick_ms: int = 10,
        encoding: str = "slots",
        shaping: float = 0.0,
        threads: int = 1,
        equal_reflexes: bool = False,
        resets_in_same_step: bool = True,
        copy: bool = True,
    ) -> None:
        self.encoding = encoding_named(encoding)
        self._code = None if encoding == "slots" else self.encoding.code
        self.driver = Driver(count, rules, tick_ms)
        self.count = len(self.driver.seated_games)
        self.step_results = np.zeros(self.count, loop.STEP_RESULT)
        self.final_observations = np.zeros(
            (self.count if resets_in_same_step else 0, self.encoding.size), np.float32
        )
        self.shaping = check_shaping(shaping)
        self._slices = slices.cut(self.count, threads)
        self._outputs = Outputs((self.count,), self.encoding.size, self.encoding.actions, flag("copy", copy))
        self.is_ready = False
        self._is_equal = flag("equal_reflexes", equal_reflexes)
        self.set_reflexes(reflexes)
        first = first_of(self.reflexes)
        learner = Player("the learner", Scripted(loop.HANDED_OUT, self.encoding.plays_ahead), first)
        self.driver.seat(self.driver.enrol(learner), LEARNER)
        name = opponent.name if isinstance(opponent, Player) else opponent
        if equal_reflexes and isinstance(name, str) and split_spelling(name)[1]:
            raise InputError(
                f"equal_reflexes gives the opponent the learner's: leave the @ out of {shown(name)}"
            )
        self.driver.seat(
            self.driver.enrol(load(opponent, reflexes=first if equal_reflexes else None)), OPPONENT
        )
        self.settings = {
            "opponent": opponent,
            "rules": self.driver.rules,
            "tick_ms": tick_ms,
            "threads": threads,
        }
        self.settings |= {"encoding": encoding, "shaping": shaping, "equal_reflexes": equal_reflexes}

    def set_reflexes(self, reflexes: LearnerReflexes) -> None:
        """The learner's from each game's next deal on: one value, or a list from which the game draws one."""
        choices = reflex_choices(self.driver.rules, reflexes, "the learner")
        self.driver.choices = self.driver.games.choices([[each] * (1 + self._is_equal) for each in choices])
        self.reflexes = choices if isinstance(reflexes, list | tuple) else choices[0]

    def give_each(self, reflexes: Sequence[ReflexesLike]) -> None:
        """The learner's in each row, from its next deal on."""
        places = {spelling: place for place, spelling in enumerate(dict.fromkeys(reflexes))}
        choices = reflex_choices(self.driver.rules, list(places), "the learner")
        by_row = np.array([places[each] for each in reflexes])
        for seat in range(1 + self._is_equal):
            self.driver.give_reflexes(seat, self.driver.all_rows, choices, by_row)
        self.reflexes = [choices[place] for place in by_row]
        self.stop_drawing_reflexes()

    def stop_drawing_reflexes(self) -> None:
        """Where each row is given its own."""
        self.driver.choices = NO_CHOICES

    def reset(self, seed: int | Sequence[int | None] | None, options: object = None) -> tuple[Array, Array]:
        """Observations and masks of each row's first game of `seed`, or without one of its next."""
        if isinstance(seed, list | tuple):
            self.driver.games.key_each_for_reset(seed, options)
        else:
            self.driver.games.key_for_reset(cast(Any, seed), options)
        self.driver.forget_games()
        return self._run(loop.START, NO_ACTIONS, self.driver.games.deck)

    def cut_off(self, rows: Array, observations: Array, masks: Array) -> None:
        """End those games after the step that gave the observations, so that they are dealt again."""
        if self.final_observations.size:
            self.final_observations[rows], results = observations[rows], self.step_results[rows]
            self.driver.games.states["episode"][rows] += 1
            if self._advance(rows, loop.START, NO_ACTIONS, NO_DECK, observations, masks):
                self._let_opponents_answer(observations, masks)
            self.step_results[rows] = results
        self.step_results["ended"][rows] = True

    def step(self, actions: object) -> tuple[Array, Array]:
        self.check_ready("step")
        return self._run(LEARNER, self.encoding.check_actions(actions, (self.count,)), NO_DECK)

    def step_one(self, action: Array) -> tuple[Array, Array]:
        """`step` for a single row and an action that has been checked, without the cost of slicing."""
        driver, encoding = self.driver, self.encoding
        observations = np.empty((1, encoding.size), np.float32)
        masks = np.empty((1, encoding.actions), np.int8)
        unfinished = loop.step_learners(
            driver.seated_games, driver.games.lags, driver.all_rows, LEARNER, action, self._code,
            self.shaping, NO_DECK, self.driver.choices, driver.log.rows, self.step_results,
            observations, masks, self.final_observations,
        )  # fmt: skip
        if unfinished:
            self._let_opponents_answer(observations, masks)
        return observations, masks

    def as_against_a_person(self, rows: Array) -> Array:
        """The learner's observations in those rows, without the opponent's reflexes."""
        sights = self.driver.question(rows, LEARNER).sights
        sights["reflexes"][:, OPPONENT] = reflex_state(None)
        return self.encoding.encode(sights)[0]

    def check_ready(self, method: str) -> None:
        if not self.is_ready:
            cause = (
                "no game has been dealt"
                if self.driver.games.seed is None
                else "the opponent failed in mid-step"
            )
            raise StateError(f"{cause}: call reset() before {method}()")

    def _run(self, seat: int, actions: Array, deck: Array) -> tuple[Array, Array]:
        observations, masks = self._outputs.take()
        rows = self.driver.all_rows
        unfinished = slices.map_over(
            self._slices,
            lambda part: self._advance(rows[part], seat, actions[part], deck, observations, masks),
        )
        if any(unfinished):
            self._let_opponents_answer(observations, masks)
        self.is_ready = True
        return observations, masks

    def _let_opponents_answer(self, observations: Array, masks: Array) -> None:
        self.is_ready = False
        while (rows := self.driver.waiting(OPPONENT)).size:
            actions = self.driver.ask(rows, OPPONENT)
            self._advance(rows, OPPONENT, actions, NO_DECK, observations, masks)
        self.is_ready = True

    def _advance(
        self, rows: Array, seat: int, actions: Array, deck: Array, observations: Array, masks: Array
    ) -> int:
        return loop.step_learners(
            self.driver.seated_games, self.driver.games.lags, rows, seat, actions, self._code,
            self.shaping, deck, self.driver.choices, self.driver.log.rows, self.step_results,
            observations, masks, self.final_observations,
        )  # fmt: skip
