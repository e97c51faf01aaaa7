"""A run's settings: their types, limits, help and defaults."""

import dataclasses
import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, get_args, get_origin

import numpy as np
from annotated_types import Interval, Len

from speed_agents import tasks
from speed_agents.policies.network import ACTIVATIONS, MAX_LAYERS
from speed_agents.policies.spelling import Spelling
from speed_env.encodings import ENCODINGS
from speed_env.errors import InputError, one_of, shown
from speed_env.reflexes import Reflexes
from speed_env.rules import PRESETS, Rules
from speed_env.support.slices import cores
from speed_train.learning import checks
from speed_train.learning.checks import LEAGUE, ReadBy, choice
from speed_train.learning.symmetry import GROUP_SIZE

DEFAULT_STEPS = 10_000_000
MAX_LIST = 64
MAX_ROLLOUT = 2**22
MAX_WEIGHTS = 2**20
USEFUL_THREADS = 4
"""Two for the networks. Playing takes more, until they wait for each other's Python."""
LENGTHS = ("steps", "minutes")


def within(low: float, high: float) -> Interval:
    return Interval(ge=low, le=high)


RunSeed = Annotated[int, within(0, 2**63 - 1)]  # The largest integer in TOML.
Share = Annotated[float, within(0, 1)]
_Steps = Annotated[int, within(1, 10**13)]
_Task = Annotated[str, ReadBy(lambda name: tasks.task_named(name).name)]
_Player = Annotated[str, ReadBy(checks.player)]
_Players = Annotated[tuple[_Player, ...], Len(1, MAX_LIST)]
_Reflexes = Annotated[tuple[Annotated[str, ReadBy(checks.reflexes)], ...], Len(1, MAX_LIST)]
_HouseRules = Annotated[dict[str, object], ReadBy(checks.house_rules)]
_Widths = Annotated[tuple[Annotated[int, within(1, 4_096)], ...], Len(1, MAX_LAYERS - 1)]
_Precision = Annotated[str, choice(["auto", "float32", "bfloat16"])]
_USUAL_VARIETY = ("900ms", "500ms", "250ms", "400ms,chain=200")


@dataclass(frozen=True)
class Config:
    """Each field is a key of the TOML file and a flag, whose help ends its type. None is "not given".

    Users' values come in through `changed`, which has pydantic read them.
    """

    task: Annotated[_Task | None, f"one of {', '.join(tasks.TASKS)}"] = None
    opponent: Annotated[_Players, "any player, several, or `league` for self-play"] = ("hard",)
    reflexes: Annotated[
        _Reflexes | None, "the learner's alone (default: init's, or the first opponent's)"
    ] = None
    equal_reflexes: Annotated[bool, "give every opponent the learner's reflexes and lag"] = False
    rules: Annotated[str, choice(PRESETS), "classic or quick, always as single rounds"] = "classic"
    house_rules: Annotated[_HouseRules, "such as wrap=false"] = dataclasses.field(default_factory=dict)
    init: Annotated[_Player | None, "a policy to start from, such as champion or best.npz"] = None
    steps: Annotated[_Steps | None, f"decisions to train for (default: {DEFAULT_STEPS:_})"] = None
    minutes: Annotated[float | None, within(0.001, 1e6), "train for this long instead"] = None
    seed: Annotated[RunSeed | None, "(default: a random one)"] = None
    device: Annotated[str, ReadBy(checks.device), "cpu, auto, cuda, cuda:N or mps"] = "cpu"
    games: Annotated[int, within(20, 10**9), "rounds in the final measurement"] = 100_000

    encoding: Annotated[str, choice(ENCODINGS), ", ".join(ENCODINGS)] = "relative"
    symmetric: Annotated[bool, "build the game's symmetries into a relative network"] = True
    layers: Annotated[_Widths, "the policy's hidden widths"] = (96, 64, 48)
    value_layers: Annotated[_Widths, "the critic's"] = (96, 64, 48)
    activation: Annotated[str, choice(ACTIVATIONS), ", ".join(ACTIVATIONS)] = "relu"
    n_envs: Annotated[int, within(2, 65_536), "games played at once"] = 2_048
    n_steps: Annotated[int, within(1, 4_096), "decisions in each game between updates"] = 32
    batch_size: Annotated[int, within(2, MAX_ROLLOUT), "decisions in a gradient step"] = 4_096
    n_epochs: Annotated[int, within(1, 100), "passes over each rollout"] = 1
    learning_rate: Annotated[float, within(1e-9, 1), "at first; it falls to zero"] = 0.012
    ent_coef: Annotated[float, within(0, 10), "the entropy bonus at first; it falls to zero"] = 0.05
    gamma: Annotated[Share, "the discount"] = 1.0
    gae_lambda: Annotated[Share, "the advantage estimator's lambda"] = 0.6
    clip_range: Annotated[float, within(0.001, 10), "PPO's clipping"] = 0.2
    vf_coef: Annotated[float, within(0, 100), "the weight of the critic's loss"] = 0.5
    max_grad_norm: Annotated[float, within(0.001, 1_000), "gradient clipping"] = 0.5
    weight_decay: Annotated[Share, "times the learning rate, at each step"] = 0.03
    shaping: Annotated[float, within(0, 100), "the reward for a card of lead"] = 0.2
    wait_cost: Annotated[Share, "the penalty for a wait; it grows on a still table"] = 0.004
    precision: Annotated[_Precision, "auto is bfloat16 where the hardware has it"] = "auto"
    threads: Annotated[
        int | None, within(1, 256), "any number gives the same result (default: up to 4 cores)"
    ] = None

    league_size: Annotated[int, within(1, 64), "frozen past selves that are kept"] = 12
    league_every: Annotated[_Steps, "decisions between two of them"] = 2_000_000
    league_reflexes: Annotated[_Reflexes, "other reflexes, for both seats in some games"] = _USUAL_VARIETY
    league_variety: Annotated[Share, "the share of those games"] = 0.25
    league_uneven: Annotated[Share, "the share in which the opponent draws its own from those"] = 0.0
    league_unknown: Annotated[Share, "the share in which its reflexes are hidden, as a person's are"] = 0.0
    league_hard: Annotated[Share, "the share of games kept for hard's strategy"] = 0.0
    league_late: Annotated[Share, "the share in which a lag is the learner's alone, not both seats'"] = 0.0
    league_no_ahead: Annotated[Share, "the share played without the rule play_ahead"] = 0.0

    def __post_init__(self) -> None:
        if self.steps is not None and self.minutes is not None:
            raise InputError("give steps or minutes, not both")
        if self.games % 2:
            raise InputError(f"games must be even, as each deal is played twice: try {self.games + 1:,}")
        for key, fixed in settings_of_task(self.task).items():
            if getattr(self, key) != fixed:
                raise InputError(
                    f"the task {self.task} has {key} {shown(fixed)}: leave out either {key} or the task"
                )
        if self.init and Spelling.parse(self.init).reflexes:
            raise InputError("init takes no @: give the learner other reflexes with --reflexes")
        for key in ("league_uneven", "league_unknown", "league_hard", "league_late", "league_no_ahead"):
            if getattr(self, key) and LEAGUE not in self.opponent:
                raise InputError(f"{key} is for the league: add that as an opponent")
        if self.league_unknown and "opponent_reflexes" not in ENCODINGS[self.encoding].parts:
            raise InputError("league_unknown hides reflexes, which only relative+reflexes and ahead show")
        if self.league_no_ahead and not self.round_rules.play_ahead:
            raise InputError("league_no_ahead lifts a rule that is off: add --house-rules play_ahead=true")
        if self.equal_reflexes and any(Spelling.parse(each).reflexes for each in self.opponent):
            raise InputError("equal_reflexes gives each opponent the learner's: leave out the opponent's @")
        if self.rollout > MAX_ROLLOUT:
            raise InputError(f"n_envs × n_steps is {self.rollout:,}, and the limit is {MAX_ROLLOUT:,}")
        if self.rollout % self.batch_size == 1:
            raise InputError("batch_size leaves a last batch of one decision of n_envs × n_steps: change one")
        if self.n_envs < len(self.opponent):
            raise InputError(f"n_envs must be at least the number of opponents, {len(self.opponent)}")
        for name, widths in (("layers", self.layers), ("value_layers", self.value_layers)):
            if self.ties_weights and any(width % GROUP_SIZE for width in widths):
                raise InputError(f"{name} must be multiples of {GROUP_SIZE} unless symmetric is false")
            inputs = (ENCODINGS[self.encoding].size, *widths)
            if (weights := sum(a * b for a, b in zip(inputs, widths, strict=False))) > MAX_WEIGHTS:
                raise InputError(f"{name} would have {weights:,} weights, and the limit is {MAX_WEIGHTS:,}")

    @property
    def threads_in_use(self) -> int:
        return self.threads or min(cores(), USEFUL_THREADS)

    @property
    def rollout(self) -> int:
        """Decisions between two updates."""
        return self.n_envs * self.n_steps

    @property
    def learners_reflexes(self) -> list[Reflexes]:
        """The first are those that its policy file gives."""
        return [Reflexes.parse(spelling) for spelling in self.reflexes or ()]

    @property
    def ties_weights(self) -> bool:
        return self.symmetric and self.encoding != "slots"

    @property
    def round_rules(self) -> Rules:
        return Rules.preset(self.rules, **self.house_rules, rounds_to_win=1)

    def changed(self, settings: Mapping[str, Any]) -> "Config":
        """This config with those settings laid over it. Either of steps and minutes ousts the other."""
        given = {key: value for key, value in checked(settings).items() if key != "out"}
        ousted: dict[str, Any] = dict.fromkeys(LENGTHS if given.keys() & LENGTHS else ())
        return dataclasses.replace(self, **(ousted | settings_of_task(given.get("task")) | given))

    def settings(self) -> dict[str, Any]:
        given = {key: value for key, value in vars(self).items() if value is not None}
        return given | {"reflexes": self.reflexes[0]} if self.reflexes and not self.reflexes[1:] else given


TYPES: dict[str, Any] = Config.__annotations__


def shape_of(kind: Any) -> tuple[type, bool]:
    """The type of a setting's plain values, and whether it takes a list of them."""
    if get_origin(kind) is tuple:
        return shape_of(get_args(kind)[0])[0], True
    return shape_of(get_args(kind)[0]) if get_args(kind) else (kind, False)


def checked(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Each setting in its stored form. `out` is where the run goes, and so no part of its config."""
    from speed_env.support.schemas import parsed

    plain = {one_of("setting", key, [*TYPES, "out"]): _plain(value) for key, value in settings.items()}
    for key, value in plain.items():
        if shape_of(TYPES.get(key))[1] and not isinstance(value, tuple | None):
            plain[key] = (value,)
    record = parsed(_record(), plain)
    return {key: getattr(record, key) for key in settings}


@functools.cache
def _record() -> Any:
    from pydantic import create_model

    from speed_env.support.schemas import Schema

    out = Annotated[str, ReadBy(lambda name: checks.text("it", name, "runs/mine"))]
    fields: dict[str, Any] = {key: (kind, None) for key, kind in (TYPES | {"out": out}).items()}
    return create_model("Settings", __base__=Schema, **fields)


def _plain(value: object) -> object:
    """People write steps as 2e7, and take values from NumPy."""
    if isinstance(value, list | tuple):
        return tuple(map(_plain, value))
    value = value.item() if isinstance(value, np.generic) else value
    return int(value) if isinstance(value, float) and value.is_integer() else value


def settings_of_task(name: str | None) -> dict[str, Any]:
    if name is None:
        return {}
    task = tasks.task_named(name)
    shared = {"opponent": tasks.OPPONENT, "equal_reflexes": task.equal_reflexes, "rules": "classic"}
    shared["house_rules"] = {"play_ahead": True} if task.play_ahead else {}
    return checked(shared | {"reflexes": task.spellings, "encoding": task.encoding})


def differences(run: Config, other: Config) -> str:
    """In words, the settings that would change a run under way. Where it runs may change."""
    before, after = run.settings(), other.settings()
    return "; ".join(
        f"{key} is {shown(before.get(key))}, not {shown(after.get(key))}"
        for key in TYPES
        if key not in ("device", "threads") and before.get(key) != after.get(key)
    )
