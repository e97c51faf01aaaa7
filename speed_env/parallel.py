"""The PettingZoo parallel env: one step is one tick."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

from speed_env.encodings import PLAIN_INTEGERS, encoding_named
from speed_env.engine import parallel_step
from speed_env.engine.games import Games
from speed_env.engine.global_state import STATE_SIZE, states_of
from speed_env.engine.log import ThrowLog
from speed_env.engine.rewards import check_shaping
from speed_env.errors import InputError, StateError, check_dealt, shown, whole_number
from speed_env.painter.render_modes import RENDER_MODES, Renderer, check_render_mode
from speed_env.reflexes import INSTANT, Reflexes, check_hold_limit
from speed_env.replay import Contestant, Replay
from speed_env.rules import Rules
from speed_env.seeding import Seeding
from speed_env.support.arrays import Array
from speed_env.support.formats import ENV_VERSION
from speed_env.support.seats import AGENTS, check_agents, per_seat, seat_of
from speed_env.support.settings import FixedSettings
from speed_env.view import View, views_of

Observations = dict[str, Array]
Infos = dict[str, dict[str, Any]]
Step = tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]


class SpeedEnv(FixedSettings, Seeding, ParallelEnv[str, Array, int]):
    """Both players act on every tick. A card chosen on one tick lands on the next, unless wrapped."""

    metadata: dict[str, Any] = {  # noqa: RUF012
        "name": f"speed_v{ENV_VERSION}",
        "render_modes": RENDER_MODES,
        "render_fps": 100,
        "is_parallelizable": True,
    }

    def __init__(
        self,
        rules: str | Rules = "classic",
        tick_ms: int = 10,
        render_mode: str | None = None,
        max_cycles: int | None = None,
        *,
        encoding: str | Mapping[str, str] = "slots",
        shaping: float = 0.0,
    ) -> None:
        self._games = Games(1, rules, tick_ms, parallel_step.PARALLEL)
        self._fix(rules=self._games.rules, tick_ms=self._games.tick_ms, encoding=encoding, shaping=shaping)
        self._renderer = Renderer()
        self._encodings = per_seat("encoding", encoding, encoding_named)
        self.max_cycles = max_cycles
        self.metadata = {**self.metadata, "render_fps": 1000 / self.tick_ms}
        self.render_mode = check_render_mode(render_mode)
        self.possible_agents = list(AGENTS)
        self.agents = []
        by_agent = dict(zip(AGENTS, self._encodings, strict=True))
        self.observation_spaces = {agent: used.observation_space() for agent, used in by_agent.items()}
        self.action_spaces = {agent: used.action_space() for agent, used in by_agent.items()}
        self.state_space = spaces.Box(0, 1, (STATE_SIZE,), np.float32)

        self._state = self._games.rows
        self._state["encodings"] = [used.code for used in self._encodings]
        self._games.let_play_ahead([used.plays_ahead for used in self._encodings])
        self._state["shaping"] = check_shaping(shaping)
        self._log = ThrowLog()
        self._cycles = 0
        self._configure(reflexes=(INSTANT, INSTANT), delays_ms=(0, 0))

    @property
    def max_cycles(self) -> int | None:
        """The episode is truncated after this many steps."""
        return self._max_cycles

    @max_cycles.setter
    def max_cycles(self, cycles: int | None) -> None:
        self._max_cycles = None if cycles is None else whole_number("max_cycles", cycles, 1, 2**63)

    def _configure(
        self,
        reflexes: tuple[Reflexes, Reflexes] | None = None,
        delays_ms: tuple[int, int] | None = None,
        shows_own_plays: bool = False,
        skips_idle: bool = False,
    ) -> None:
        """For the wrappers, whose settings are engine state. The env then needs a reset."""
        in_force = list(reflexes or self._reflexes)
        for seat, delay_ms in enumerate(delays_ms or self._delays_ms):
            if delay_ms and in_force[seat].lag_ms:
                raise InputError(
                    f"{AGENTS[seat]} has a lag in its reflexes, and cannot have ObservationDelay too"
                )
            in_force[seat] = dataclasses.replace(in_force[seat], lag_ms=delay_ms or in_force[seat].lag_ms)
            check_hold_limit(self.rules, in_force[seat], AGENTS[seat])
        self._games.set_reflexes(in_force)
        self._fix(reflexes=dict(zip(AGENTS, in_force, strict=True)))
        if delays_ms:
            self._state["is_delayed"] = np.array(delays_ms) > 0
            self._games.states["players"]["hides_own_plays"] = [
                each and not shows_own_plays for each in delays_ms
            ]
        self._reflexes: tuple[Reflexes, Reflexes] = reflexes or self._reflexes
        self._delays_ms: tuple[int, int] = delays_ms or self._delays_ms
        self._state["skips_idle"] |= skips_idle
        self._skips_idle = bool(self._state["skips_idle"][0])
        self.agents = []
        self._is_dealt = False

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[AGENTS[seat_of(agent)]]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[AGENTS[seat_of(agent)]]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        """Deal a game: the first of `seed`, or without one the next of the last seed."""
        self._games.key_for_reset(seed, options)
        self._follow_reset(seed)
        deck = self._games.deck
        self._state["deck"][0, : deck.size], self._state["deck_size"] = deck, deck.size
        self._log.clear()
        self._cycles = 0
        self._is_dealt = True
        self.agents = list(AGENTS)
        return self._advance(parallel_step.START, parallel_step.START)[:2]

    def step(self, actions: dict[str, int]) -> Step:
        if not self.agents:
            check_dealt(self._is_dealt, "step")
            raise StateError("the episode has ended: call reset() before the next step()")
        try:
            first, second = actions["player_0"], actions["player_1"]
            is_plain = (
                type(first) in PLAIN_INTEGERS
                and type(second) in PLAIN_INTEGERS
                and 0 <= (first := int(first)) < self._encodings[0].actions
                and 0 <= (second := int(second)) < self._encodings[1].actions
                and len(actions) == 2
            )
        except (LookupError, TypeError):
            is_plain = False
        if not is_plain:
            first, second = self._check_actions(actions)
        observations, infos, reward, over = self._advance(first, second)
        self._cycles += 1
        cut_off = not over and self._max_cycles is not None and self._cycles >= self._max_cycles
        if over or cut_off:
            self.agents = []
        return (
            observations,
            {"player_0": reward, "player_1": 0.0 - reward},
            {"player_0": over, "player_1": over},
            {"player_0": cut_off, "player_1": cut_off},
            infos,
        )

    def _check_actions(self, actions: object) -> list[int]:
        if not isinstance(actions, Mapping):
            raise InputError(
                f"actions must be a dict such as {dict.fromkeys(AGENTS, 0)}, not {shown(actions)}"
            )
        check_agents("action", actions)
        return [
            used.check_action(actions[agent], f"{agent}'s action")
            for agent, used in zip(AGENTS, self._encodings, strict=True)
        ]

    def _advance(self, first_action: int, second_action: int) -> tuple[Observations, Infos, float, bool]:
        first, second = self._encodings
        first_seen, second_seen = np.empty(first.size, np.float32), np.empty(second.size, np.float32)
        first_mask, second_mask = np.empty(first.actions, np.int8), np.empty(second.actions, np.int8)
        reward, over = parallel_step.step(
            self._state, self._games.lags, self._log.rows, first_action, second_action,
            first_seen, second_seen, first_mask, second_mask,
        )  # fmt: skip
        infos: Infos = {"player_0": {"action_mask": first_mask}, "player_1": {"action_mask": second_mask}}
        if self._skips_idle:
            elapsed_ms = self._state["elapsed"].item()
            for agent, asked in zip(AGENTS, self._state["asked"][0].tolist(), strict=True):
                infos[agent].update(asked=bool(asked), elapsed_ms=elapsed_ms)
        if self.render_mode == "human":
            self.render()
        return {"player_0": first_seen, "player_1": second_seen}, infos, reward, over

    def view(self, agent: str) -> View:
        """What the agent knows: the source of its observation, as plain values."""
        check_dealt(self._is_dealt, "view")
        return views_of(self._state["sights"][0], self.rules)[seat_of(agent)]

    def state(self) -> Array:
        """The whole game, hidden cards included, for a centralised critic."""
        check_dealt(self._is_dealt, "state")
        return np.asarray(states_of(self._games.states)[0])

    def replay(self) -> Replay:
        """The episode so far."""
        check_dealt(self._is_dealt, "replay")
        players = list(map(Contestant, AGENTS, self._reflexes, self._delays_ms))
        return Replay.of_game(self._games, 0, self._log.throws(), players)

    def render(self) -> Array | str | None:
        check_dealt(self._is_dealt, "render")
        return self._renderer.render(self.render_mode, self._games.table())

    def close(self) -> None:
        self._renderer.close()
