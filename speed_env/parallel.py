"""The PettingZoo parallel env: one step is one tick."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.utils import seeding
from pettingzoo import ParallelEnv

from speed_env.encodings import ENV_VERSION, PLAIN_INTEGERS, encoding_named
from speed_env.engine import parallel_step, setup
from speed_env.engine.global_state import STATE_SIZE, state_of
from speed_env.engine.log import ThrowLog
from speed_env.engine.reading import table_of
from speed_env.engine.state import GAME
from speed_env.errors import InputError, StateError, shown, whole_number
from speed_env.painter.render_modes import RENDER_MODES, Renderer, check_render_mode
from speed_env.reflexes import INSTANT, Reflexes
from speed_env.replay import Contestant, Deal, Replay
from speed_env.rules import Rules, check_tick
from speed_env.support.arrays import Array
from speed_env.support.seats import AGENTS, check_agents, per_seat, seat_of
from speed_env.view import View, views_of

Observations = dict[str, Array]
Infos = dict[str, dict[str, Any]]
Step = tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]


class SpeedEnv(ParallelEnv[str, Array, int]):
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
        self._rules = Rules.preset(rules)
        self._tick_ms = check_tick(tick_ms)
        self._renderer = Renderer()
        self._encodings = per_seat("encoding", encoding, encoding_named)
        self.max_cycles = max_cycles
        self.metadata = {**self.metadata, "render_fps": 1000 / self._tick_ms}
        self.render_mode = check_render_mode(render_mode)
        self.possible_agents = list(AGENTS)
        self.agents = []
        by_agent = dict(zip(AGENTS, self._encodings, strict=True))
        self.observation_spaces = {agent: used.observation_space() for agent, used in by_agent.items()}
        self.action_spaces = {agent: used.action_space() for agent, used in by_agent.items()}
        self.state_space = spaces.Box(0, 1, (STATE_SIZE,), np.float32)
        self.np_random, _ = seeding.np_random()  # For SuperSuit's wrappers; the game does not use it.

        self._single = np.zeros(1, parallel_step.PARALLEL)
        self._single["game"]["rules"] = setup.rule_state(self._rules, self._tick_ms)
        self._single["encodings"] = [used.code for used in self._encodings]
        self._single["shaping"] = setup.check_shaping(shaping)
        self._log = ThrowLog()
        self._deal: Deal | None = None
        self._cycles = 0
        self._configure(reflexes=(INSTANT, INSTANT), lags_ms=(0, 0))

    @property
    def rules(self) -> Rules:
        return self._rules

    @property
    def tick_ms(self) -> int:
        return self._tick_ms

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
        lags_ms: tuple[int, int] | None = None,
        **switches: bool,
    ) -> None:
        """For the wrappers, whose settings are engine state. The env then needs a reset."""
        reflexes, lags_ms = reflexes or self._reflexes, lags_ms or self._lags_ms
        for agent, body, lag in zip(AGENTS, reflexes, lags_ms, strict=True):
            setup.check_hold_limit(self._rules, body, agent, lag)
        self._reflexes: tuple[Reflexes, Reflexes] = reflexes
        self._lags_ms: tuple[int, int] = lags_ms
        for name, is_on in switches.items():
            self._single[name] = is_on
        self._skips_idle = bool(self._single["skips_idle"][0])
        self._single["game"]["players"]["reflexes"] = [setup.reflex_state(body) for body in reflexes]
        self._single["lags"] = lags_ms
        self._history = np.zeros(max(lags_ms) // self._tick_ms + 2 if any(lags_ms) else 0, GAME)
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
        deck = setup.deck_option(options)
        cards = tuple(deck.tolist()) or None
        game = self._single["game"]
        if seed is None and self._deal is not None:
            self._deal = Deal(self._deal.seed, episode=self._deal.episode + 1, deck=cards)
        else:
            self._deal = Deal(setup.check_seed(seed), deck=cards)
            self.np_random, _ = seeding.np_random(self._deal.seed)
            game["game_key"] = setup.game_keys(self._deal.seed, np.zeros(1))
        game["episode"] = self._deal.episode
        self._single["deck"][0, : deck.size] = deck
        self._single["deck_size"] = deck.size
        self._log.clear()
        self._cycles = 0
        self._is_dealt = True
        self.agents = list(AGENTS)
        return self._advance(parallel_step.START, parallel_step.START)[:2]

    def step(self, actions: dict[str, int]) -> Step:
        if not self.agents:
            self._check_dealt("step")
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
            self._single, self._history, self._log.rows, first_action, second_action,
            first_seen, second_seen, first_mask, second_mask,
        )  # fmt: skip
        infos: Infos = {"player_0": {"action_mask": first_mask}, "player_1": {"action_mask": second_mask}}
        if self._skips_idle:
            elapsed_ms = self._single["elapsed"].item()
            for agent, asked in zip(AGENTS, self._single["asked"][0].tolist(), strict=True):
                infos[agent].update(asked=bool(asked), elapsed_ms=elapsed_ms)
        if self.render_mode == "human":
            self.render()
        return {"player_0": first_seen, "player_1": second_seen}, infos, reward, over

    def _check_dealt(self, method: str) -> None:
        if not self._is_dealt:
            raise StateError(f"no game has been dealt: call reset() before {method}()")

    def view(self, agent: str) -> View:
        """What the agent knows: the source of its observation, as plain values."""
        self._check_dealt("view")
        return views_of(self._single["sights"][0], self._rules)[seat_of(agent)]

    def state(self) -> Array:
        """The whole game, hidden cards included, for a centralised critic."""
        self._check_dealt("state")
        return state_of(self._single["game"][0])

    def replay(self) -> Replay:
        """The episode so far."""
        self._check_dealt("replay")
        assert self._deal is not None
        players = (Contestant(AGENTS[0], self._reflexes[0]), Contestant(AGENTS[1], self._reflexes[1]))
        return Replay.of_game(self._single["game"][0], self._log, self._rules, self._deal, players)

    def render(self) -> Array | str | None:
        self._check_dealt("render")
        return self._renderer.render(self.render_mode, table_of(self._single["game"][0], self._rules))

    def close(self) -> None:
        self._renderer.close()
