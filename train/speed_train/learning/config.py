"""A run's settings: their defaults, limits and help."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from speed_agents import tasks
from speed_agents.policies.network import ACTIVATIONS, MAX_LAYERS
from speed_agents.policies.spelling import Spelling
from speed_env.encodings import ENCODINGS
from speed_env.errors import InputError, flag, one_of, shown
from speed_env.reflexes import Reflexes
from speed_env.rules import PRESETS, Rules
from speed_train.learning import checks
from speed_train.learning.checks import Check
from speed_train.learning.symmetry import GROUP_SIZE

DEFAULT_STEPS = 10_000_000
MAX_ROLLOUT = 2**22
MAX_WEIGHTS = 2**20
MAX_RUN_SEED = 2**63 - 1  # The largest integer in TOML.


def _setting(default: Any, kind: type, check: Check, help: str, many: bool = False) -> Any:
    metadata = {"kind": kind, "check": check, "help": help, "many": many}
    return dataclasses.field(default_factory=lambda: default, metadata=metadata)


_widths = checks.several(checks.whole(1, 4_096), most=MAX_LAYERS - 1)


@dataclass(frozen=True)
class Config:
    """Each field is a key of the TOML file and a flag of the commands. None stands for "not given"."""

    task: str | None = _setting(None, str, checks.task, f"one of {', '.join(tasks.TASKS)}")
    opponent: tuple[str, ...] = _setting(
        ("hard",),
        str,
        checks.several(checks.player),
        "any player, several, or `league` for self-play",
        many=True,
    )
    reflexes: str | tuple[str, ...] | None = _setting(
        None,
        str,
        checks.one_or_several_reflexes,
        "the learner's, or several (default: the first opponent's)",
        many=True,
    )
    equal_reflexes: bool = _setting(False, bool, flag, "give every opponent the learner's reflexes")
    rules: str = _setting(
        "classic", str, checks.choice(*PRESETS), "classic or quick, always as single rounds"
    )
    house_rules: Mapping[str, object] = _setting(
        {}, dict, checks.house_rules, "such as wrap=false", many=True
    )
    init: str | None = _setting(
        None, str, checks.player, "a policy to start from, such as champion or best.npz"
    )
    steps: int | None = _setting(
        None, int, checks.whole(1, 10**13), f"decisions to train for (default: {DEFAULT_STEPS:_})"
    )
    minutes: float | None = _setting(None, float, checks.real(0.001, 1e6), "train for this long instead")
    seed: int | None = _setting(None, int, checks.whole(0, MAX_RUN_SEED), "(default: a random one)")
    device: str = _setting("cpu", str, checks.device, "cpu, auto, cuda, cuda:N or mps")
    games: int = _setting(100_000, int, checks.games, "rounds in the final measurement")

    encoding: str = _setting("relative", str, checks.choice(*ENCODINGS), ", ".join(ENCODINGS))
    symmetric: bool = _setting(True, bool, flag, "build the game's symmetries into a relative network")
    layers: tuple[int, ...] = _setting((96, 64, 48), int, _widths, "the policy's hidden widths", many=True)
    value_layers: tuple[int, ...] = _setting((96, 64, 48), int, _widths, "the critic's", many=True)
    activation: str = _setting("relu", str, checks.choice(*ACTIVATIONS), ", ".join(ACTIVATIONS))
    n_envs: int = _setting(2_048, int, checks.whole(2, 65_536), "games played at once")
    n_steps: int = _setting(32, int, checks.whole(1, 4_096), "decisions in each game between updates")
    batch_size: int = _setting(4_096, int, checks.whole(2, MAX_ROLLOUT), "decisions in a gradient step")
    n_epochs: int = _setting(1, int, checks.whole(1, 100), "passes over each rollout")
    learning_rate: float = _setting(0.012, float, checks.real(1e-9, 1), "at first; it falls to zero")
    ent_coef: float = _setting(
        0.05, float, checks.real(0, 10), "the entropy bonus at first; it falls to zero"
    )
    gamma: float = _setting(1.0, float, checks.real(0, 1), "the discount")
    gae_lambda: float = _setting(0.6, float, checks.real(0, 1), "the advantage estimator's lambda")
    clip_range: float = _setting(0.2, float, checks.real(0.001, 10), "PPO's clipping")
    vf_coef: float = _setting(0.5, float, checks.real(0, 100), "the weight of the critic's loss")
    max_grad_norm: float = _setting(0.5, float, checks.real(0.001, 1_000), "gradient clipping")
    weight_decay: float = _setting(0.03, float, checks.real(0, 1), "times the learning rate, at each step")
    shaping: float = _setting(0.2, float, checks.real(0, 100), "the reward for a card of lead")
    wait_cost: float = _setting(
        0.004, float, checks.real(0, 1), "the penalty for a wait; it grows on a still table"
    )
    precision: str = _setting(
        "auto",
        str,
        checks.choice("auto", "float32", "bfloat16"),
        "auto is bfloat16 where the hardware has it",
    )
    threads: int = _setting(1, int, checks.whole(1, 256), "CPU threads; 2 train faster, to the same weights")

    league_size: int = _setting(12, int, checks.whole(1, 64), "frozen past selves that are kept")
    league_every: int = _setting(2_000_000, int, checks.whole(1, 10**13), "decisions between two of them")
    league_reflexes: tuple[str, ...] = _setting(
        ("easy", "normal", "250ms", "400ms,chain=200"),
        str,
        checks.several(checks.reflexes),
        "other reflexes that both seats take in some league games",
        many=True,
    )
    league_variety: float = _setting(0.25, float, checks.real(0, 1), "the share of those games")
    league_uneven: float = _setting(
        0.0, float, checks.real(0, 1), "the share of games in which the opponent draws its own from those"
    )
    league_unknown: float = _setting(
        0.0, float, checks.real(0, 1), "the share in which its reflexes are hidden, as a person's are"
    )
    league_hard: float = _setting(
        0.0, float, checks.real(0, 1), "the share of games kept for hard's strategy"
    )

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            if (value := getattr(self, field.name)) is not None:
                object.__setattr__(self, field.name, field.metadata["check"](field.name, value))
        if self.steps is not None and self.minutes is not None:
            raise InputError("give steps or minutes, not both")
        if self.task is not None:
            self._check_task(self.task)
        if self.init and Spelling.parse(self.init).reflexes:
            raise InputError("init gives only the weights: leave out its @, and set the learner's reflexes")
        if checks.LEAGUE not in self.opponent:
            for key in ("league_uneven", "league_unknown", "league_hard"):
                if getattr(self, key):
                    raise InputError(f"{key} is for the league: add that as an opponent")
        if self.league_unknown and "opponent_reflexes" not in ENCODINGS[self.encoding].parts:
            raise InputError("league_unknown hides reflexes, which only the relative+reflexes encoding shows")
        if self.equal_reflexes and any(Spelling.parse(each).reflexes for each in self.opponent):
            raise InputError("equal_reflexes gives each opponent the learner's: leave out the opponent's @")
        if len(set(self.opponent)) < len(self.opponent):
            raise InputError("an opponent is listed twice")
        if self.rollout > MAX_ROLLOUT:
            raise InputError(f"n_envs × n_steps is {self.rollout:,}, and the limit is {MAX_ROLLOUT:,}")
        if self.rollout % self.batch_size == 1:
            raise InputError("batch_size leaves a last batch of one decision of n_envs × n_steps: change one")
        if self.n_envs < len(self.opponent):
            raise InputError(f"n_envs must be at least the number of opponents, {len(self.opponent)}")
        for name in ("layers", "value_layers"):
            self._check_widths(name, getattr(self, name))

    def _check_task(self, task: str) -> None:
        for key, fixed in settings_of_task(task).items():
            if getattr(self, key) != fixed:
                raise InputError(
                    f"the task {task} has {key} {shown(fixed)}: leave out either {key} or the task"
                )

    def _check_widths(self, name: str, widths: tuple[int, ...]) -> None:
        if self.ties_weights and any(width % GROUP_SIZE for width in widths):
            raise InputError(f"{name} must be multiples of {GROUP_SIZE} unless symmetric is false")
        inputs = (ENCODINGS[self.encoding].size, *widths)
        if (weights := sum(a * b for a, b in zip(inputs, widths, strict=False))) > MAX_WEIGHTS:
            raise InputError(f"{name} would have {weights:,} weights, and the limit is {MAX_WEIGHTS:,}")

    @property
    def has_side_thread(self) -> bool:
        """The critic works beside the actor, and each has half of the threads."""
        return self.threads > 1 and self.device == "cpu"

    @property
    def rollout(self) -> int:
        """Decisions between two updates."""
        return self.n_envs * self.n_steps

    @property
    def learners_reflexes(self) -> list[Reflexes]:
        """The first are those that its policy file gives."""
        spellings = [self.reflexes] if isinstance(self.reflexes, str) else self.reflexes or []
        return [Reflexes.parse(spelling) for spelling in spellings]

    @property
    def ties_weights(self) -> bool:
        return self.symmetric and self.encoding != "slots"

    @property
    def round_rules(self) -> Rules:
        return Rules.preset(self.rules, **self.house_rules, rounds_to_win=1)

    def changed(self, settings: Mapping[str, Any]) -> "Config":
        """This config with those settings laid over it. Either of steps and minutes ousts the other."""
        for key in settings:
            one_of("setting", key, KEYS)
        length: dict[str, Any] = {"steps": None, "minutes": None}
        implied = length if length.keys() & settings else {}
        if settings.get("task") is not None:
            implied = implied | settings_of_task(settings["task"])
        return dataclasses.replace(self, **{**implied, **settings})

    def settings(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if value is not None}


KEYS = [field.name for field in dataclasses.fields(Config)]


def settings_of_task(name: str) -> dict[str, Any]:
    task = tasks.task_named(name)
    shared = {"opponent": tasks.OPPONENT, "equal_reflexes": True, "rules": "classic", "house_rules": {}}
    return checked(shared | {"reflexes": task.spellings, "encoding": task.encoding})


def differences(run: Config, other: Config) -> str:
    """In words, the settings that would change a run under way. Where it runs may change."""
    return "; ".join(
        f"{key} is {shown(getattr(run, key))}, not {shown(getattr(other, key))}"
        for key in KEYS
        if key not in ("device", "threads") and getattr(run, key) != getattr(other, key)
    )


def checked(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Each setting in its stored form. `out` is where the run goes, and so no part of its config."""
    by_key: dict[str, Check] = {field.name: field.metadata["check"] for field in dataclasses.fields(Config)}
    by_key["out"] = partial(checks.text, example="runs/mine")
    return {key: by_key[one_of("setting", key, by_key)](key, value) for key, value in settings.items()}
