"""Both seats of many games at once, for self-play loops of one's own."""

from collections.abc import Mapping, Sequence
from copy import copy as shallow_copy
from typing import Any

import numpy as np

from speed_env.encodings import encoding_named
from speed_env.engine import batch_step
from speed_env.engine.games import MAX_GAMES, NO_DECK, Games
from speed_env.engine.global_state import states_of
from speed_env.engine.rewards import check_shaping
from speed_env.errors import InputError, check_dealt, flag, whole_number
from speed_env.reflexes import INSTANT, ReflexesLike, reflex_choices, reflexes_of_seats
from speed_env.rules import Rules
from speed_env.seeding import Seeding
from speed_env.support import slices
from speed_env.support.arrays import Array, Outputs
from speed_env.support.seats import seats_that_play_ahead
from speed_env.support.settings import FixedSettings

BatchReflexes = ReflexesLike | Mapping[str, ReflexesLike] | Sequence[ReflexesLike] | None


class BatchEnv(FixedSettings, Seeding):
    """One step is one tick of every game, or with `skip_idle` all the ticks up to each game's next choice.

    Arrays are shaped (games, 2, ...), and are the caller's to keep; with `copy=False`, observations and masks
    are read-only, and the next step changes them. A game that ends is dealt again in the same step; its last
    observations are in `info["final_obs"]`.
    """

    def __init__(
        self,
        num_games: int,
        reflexes: BatchReflexes = None,
        threads: int = 1,
        *,
        rules: str | Rules = "classic",
        tick_ms: int = 10,
        encoding: str = "slots",
        shaping: float = 0.0,
        skip_idle: bool = False,
        copy: bool = True,
        plays_ahead: bool | Sequence[bool] | Mapping[str, bool] | None = None,
    ) -> None:
        count = whole_number("num_games", num_games, 1, MAX_GAMES)
        self._games = Games(count, rules, tick_ms)
        self._encoding, self._shaping = encoding_named(encoding), check_shaping(shaping)
        self._skips_idle, self._slices = flag("skip_idle", skip_idle), slices.cut(count, threads)
        self._fix(num_games=count, rules=self._games.rules, tick_ms=self._games.tick_ms, threads=threads)
        self._fix(encoding=encoding, shaping=shaping, skip_idle=skip_idle, copy=flag("copy", copy))
        opted_in = seats_that_play_ahead(self._encoding.plays_ahead if plays_ahead is None else plays_ahead)
        if any(opted_in) and not self._encoding.plays_ahead:
            raise InputError(f"plays_ahead needs encoding='ahead': {encoding} offers only the cards that fit")
        self._games.let_play_ahead(opted_in)
        self._fix(plays_ahead=opted_in)
        self.single_observation_space = self._encoding.observation_space()
        self.single_action_space = self._encoding.action_space()
        self.set_reflexes(reflexes)
        self._final_observations = np.zeros((count, 2, self._encoding.size), np.float32)
        self._memos = np.zeros(0 if skip_idle else count, batch_step.MEMO)
        self._packed = np.zeros((len(self._memos), 2 if copy else 0), batch_step.PACKED)
        self._outputs = Outputs((count, 2), self._encoding.size, self._encoding.actions, copy)

    def set_reflexes(self, reflexes: BatchReflexes) -> None:
        """From each game's next deal on: one value, a dict by agent, or a list from which it draws one."""
        if isinstance(reflexes, list | tuple):
            pairs = [(each, each) for each in reflex_choices(self.rules, reflexes, "a seat")]
        else:
            pairs = [reflexes_of_seats(self.rules, INSTANT if reflexes is None else reflexes)]
        self._choices, self._reflexes = self._games.choices(pairs), shallow_copy(reflexes)

    reflexes = property(lambda self: shallow_copy(self._reflexes), set_reflexes)

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Deal every game: its first of `seed`, or without one its next of the last seed."""
        refuse_partial_reset(options)
        self._games.key_for_reset(seed, options)
        self._follow_reset(seed)
        observations, _, _, info = self._advance(
            True, self._games.deck, np.zeros((self.num_games, 2), np.int64)
        )
        return observations, info

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        check_dealt(self._games.seed is not None, "step")
        checked = self._encoding.check_actions(actions, (len(self._games.rows), 2))
        observations, rewards, terminated, info = self._advance(False, NO_DECK, checked)
        return observations, rewards, terminated, np.zeros(terminated.shape, bool), info

    def action_masks(self) -> Array:
        """The last `info["action_mask"]`, as booleans."""
        check_dealt(self._games.seed is not None, "action_masks")
        return self._masks.astype(bool)

    def state(self) -> Array:
        """Each whole game, hidden cards included, as the PettingZoo env's `state()`."""
        check_dealt(self._games.seed is not None, "state")
        if not self._skips_idle:
            self._games.rows["now"] = self._memos["now"]
        return states_of(self._games.rows)

    def close(self) -> None:
        """There is nothing to release; Gymnasium's loops call it."""

    def _advance(
        self, starting: bool, deck: Array, actions: Array
    ) -> tuple[Array, Array, Array, dict[str, Any]]:
        games, count, encoding = self._games, len(actions), self._encoding
        observations, masks = self._outputs.take()
        rewards, terminated = np.empty((count, 2), np.float32), np.empty((count, 2), bool)
        info: dict[str, Any] = {"action_mask": self._outputs.lend(masks)}
        if self._skips_idle:
            info.update(asked=np.empty((count, 2), bool), elapsed_ms=np.empty((count, 2), np.int32))

        def step_slice(part: slice) -> int:
            shared = (
                starting, deck, self._choices, actions[part], encoding.code, self._shaping,
                observations[part], masks[part], rewards[part], terminated[part],
                self._final_observations[part],
            )  # fmt: skip
            rows, histories = games.rows[part], None if games.lags is None else games.histories[part]
            if self._skips_idle:
                return batch_step.step_to_asks(
                    rows, histories, *shared, info["asked"][part], info["elapsed_ms"][part]
                )
            return batch_step.step(rows, histories, self._memos[part], self._packed[part], *shared)

        if any(slices.map_over(self._slices, step_slice)):
            info.update(final_observations(self._final_observations, terminated[:, 0]))
        self._masks = masks.copy() if self.copy else masks  # The caller may write to those in the info.
        return self._outputs.lend(observations), rewards, terminated, info


def refuse_partial_reset(options: object) -> None:
    if isinstance(options, Mapping) and not np.all(options.get("reset_mask", True)):
        raise InputError("reset_mask is not supported: games that end are dealt again by themselves")


def final_observations(written: Array, ended: Array) -> dict[str, Array]:
    """Gymnasium's form: an object array, None where a game goes on, and a mask of the games that ended."""
    indices = ended.nonzero()[0]
    finals = np.empty(len(ended), object)
    finals[indices] = np.fromiter(written[indices], object, len(indices))
    return {"final_obs": finals, "_final_obs": ended.copy()}
