"""A run's settings: their defaults, limits and help, and the TOML file that holds them."""

import dataclasses
import os
import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from speed_agents.players import shipped
from speed_agents.policies.network import MAX_LAYERS
from speed_agents.policies.spelling import Spelling
from speed_env.encodings import ENCODINGS
from speed_env.errors import InputError, errors_from, flag, number, one_of, shown, whole_number
from speed_env.reflexes import Reflexes, without_me
from speed_env.rules import PRESETS, Rules
from speed_env.support.files import read_text
from speed_env.support.formats import Format
from speed_train.learning.symmetry import GROUP_SIZE

LEAGUE = "league"
FORMAT = Format("speed-config", "config", 1)
DEFAULT_STEPS = 10_000_000
MAX_CONFIG_BYTES = 2**16
MAX_ROLLOUT = 2**22
MAX_WEIGHTS = 2**20
MAX_LIST = 64
MAX_RUN_SEED = 2**63 - 1  # The largest integer in TOML.

Check = Callable[[str, Any], Any]
"""Takes a setting's name and value, and gives the value in its one stored form."""


def _whole(low: int, high: int) -> Check:
    def check(name: str, value: object) -> int:
        is_whole = isinstance(value, float) and value.is_integer()  # 2e7 is how people write steps.
        return whole_number(name, int(value) if is_whole else value, low, high)  # type: ignore[call-overload]

    return check


def _real(low: float, high: float) -> Check:
    return partial(number, low=low, high=high)


def _choice(*names: str) -> Check:
    return partial(one_of, names=names)


def _several(check: Check, fewest: int = 1, most: int = MAX_LIST) -> Check:
    def check_each(name: str, value: object) -> tuple[Any, ...]:
        values = value if isinstance(value, list | tuple) else [value]
        if not fewest <= len(values) <= most:
            raise InputError(f"{name} takes {fewest} to {most} values, not {len(values)}")
        return tuple(check(name, each) for each in values)

    return check_each


def _text(name: str, value: object, example: str) -> str:
    if not isinstance(value, str) or not value.strip().isprintable():
        raise InputError(f'{name} must be text such as "{example}", not {shown(value)}')
    return value


def _reflexes(name: str, value: object) -> str:
    return str(Reflexes.parse(_text(name, value, "400ms")))


def _player(name: str, value: object) -> str:
    """A spelling that means the same from any folder and on any day."""
    parsed = Spelling.parse(_text(name, value, "hard"))
    if parsed.source == LEAGUE and parsed.reflexes:
        raise InputError("the league plays at the learner's reflexes: give those with --reflexes")
    if not parsed.suffix:
        one_of(
            name, parsed.source, [*shipped(), LEAGUE, "a policy file (best.npz)", "a bot (my_bot.py:MyBot)"]
        )
    source = os.path.abspath(os.path.expanduser(parsed.source)) if parsed.suffix else parsed.source
    class_name = f":{parsed.class_name}" if parsed.class_name else ""
    return source + class_name + (f"@{parsed.reflexes}" if parsed.reflexes else "")


def _house_rules(name: str, value: object) -> dict[str, object]:
    if not isinstance(value, Mapping):
        raise InputError(f"{name} must be a table such as {{ wrap = false }}, not {shown(value)}")
    if "rounds_to_win" in value:
        raise InputError("training plays single rounds, so rounds_to_win cannot be set")
    Rules.preset("classic", **value)
    return dict(value)


def _device(name: str, value: object) -> str:
    if not isinstance(value, str) or not re.fullmatch(r"auto|cpu|mps|cuda(:(0|[1-9][0-9]?))?", value):
        raise InputError(f"{name} must be cpu, auto, cuda, cuda:N or mps, not {shown(value)}")
    return value


def _games(name: str, value: object) -> int:
    games: int = _whole(20, 10**9)(name, value)
    if games % 2:
        raise InputError(f"{name} must be even, since each deal is played from both seats: try {games + 1:,}")
    return games


def _setting(default: Any, kind: type, check: Check, help: str, many: bool = False) -> Any:
    metadata = {"kind": kind, "check": check, "help": help, "many": many}
    return dataclasses.field(default_factory=lambda: default, metadata=metadata)


_widths = _several(_whole(1, 4_096), most=MAX_LAYERS - 1)


@dataclass(frozen=True)
class Config:
    """Each field is a key of the TOML file and a flag of the commands. None stands for "not given"."""

    opponent: tuple[str, ...] = _setting(
        ("hard",), str, _several(_player), "any player, several, or `league` for self-play", many=True
    )
    reflexes: str | None = _setting(None, str, _reflexes, "the learner's (default: the first opponent's)")
    rules: str = _setting("classic", str, _choice(*PRESETS), "classic or quick, always as single rounds")
    house_rules: Mapping[str, object] = _setting({}, dict, _house_rules, "such as wrap=false", many=True)
    steps: int | None = _setting(
        None, int, _whole(1, 10**13), f"decisions to train for (default: {DEFAULT_STEPS:_})"
    )
    minutes: float | None = _setting(None, float, _real(0.001, 1e6), "train for this long instead")
    seed: int | None = _setting(None, int, _whole(0, MAX_RUN_SEED), "(default: a random one)")
    device: str = _setting("cpu", str, _device, "cpu, auto, cuda, cuda:N or mps")
    games: int = _setting(100_000, int, _games, "rounds in the final measurement")

    encoding: str = _setting("relative", str, _choice(*ENCODINGS), ", ".join(ENCODINGS))
    symmetric: bool = _setting(True, bool, flag, "build the game's symmetries into a relative network")
    layers: tuple[int, ...] = _setting((96, 64, 48), int, _widths, "the policy's hidden widths", many=True)
    value_layers: tuple[int, ...] = _setting((96, 64, 48), int, _widths, "the critic's", many=True)
    n_envs: int = _setting(2_048, int, _whole(2, 65_536), "games played at once")
    n_steps: int = _setting(32, int, _whole(1, 4_096), "decisions in each game between updates")
    batch_size: int = _setting(4_096, int, _whole(2, MAX_ROLLOUT), "decisions in a gradient step")
    n_epochs: int = _setting(1, int, _whole(1, 100), "passes over each rollout")
    learning_rate: float = _setting(0.012, float, _real(1e-9, 1), "at first; it falls to zero")
    ent_coef: float = _setting(0.05, float, _real(0, 10), "the entropy bonus at first; it falls to zero")
    gamma: float = _setting(1.0, float, _real(0, 1), "the discount")
    gae_lambda: float = _setting(0.6, float, _real(0, 1), "the advantage estimator's lambda")
    clip_range: float = _setting(0.2, float, _real(0.001, 10), "PPO's clipping")
    vf_coef: float = _setting(0.5, float, _real(0, 100), "the weight of the critic's loss")
    max_grad_norm: float = _setting(0.5, float, _real(0.001, 1_000), "gradient clipping")
    weight_decay: float = _setting(0.03, float, _real(0, 1), "times the learning rate, at each step")
    shaping: float = _setting(0.2, float, _real(0, 100), "the reward for a card of lead")
    wait_cost: float = _setting(
        0.004, float, _real(0, 1), "the penalty for a wait; it grows on a still table"
    )
    precision: str = _setting(
        "auto", str, _choice("auto", "float32", "bfloat16"), "auto is bfloat16 where the hardware has it"
    )
    threads: int = _setting(1, int, _whole(1, 256), "torch's CPU threads")

    league_size: int = _setting(12, int, _whole(1, 64), "frozen past selves that are kept")
    league_every: int = _setting(2_000_000, int, _whole(1, 10**13), "decisions between two of them")
    league_reflexes: tuple[str, ...] = _setting(
        ("easy", "normal", "250ms", "400ms,chain=200"),
        str,
        _several(_reflexes),
        "other reflexes that both seats take in some league games",
        many=True,
    )
    league_variety: float = _setting(0.25, float, _real(0, 1), "the share of those games")

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            if (value := getattr(self, field.name)) is not None:
                object.__setattr__(self, field.name, field.metadata["check"](field.name, value))
        if self.steps is not None and self.minutes is not None:
            raise InputError("give steps or minutes, not both")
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

    def _check_widths(self, name: str, widths: tuple[int, ...]) -> None:
        if self.ties_weights and any(width % GROUP_SIZE for width in widths):
            raise InputError(f"{name} must be multiples of {GROUP_SIZE} unless symmetric is false")
        inputs = (ENCODINGS[self.encoding].size, *widths)
        if (weights := sum(a * b for a, b in zip(inputs, widths, strict=False))) > MAX_WEIGHTS:
            raise InputError(f"{name} would have {weights:,} weights, and the limit is {MAX_WEIGHTS:,}")

    @property
    def rollout(self) -> int:
        """Decisions between two updates."""
        return self.n_envs * self.n_steps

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
        return dataclasses.replace(self, **{**(length if length.keys() & settings else {}), **settings})

    def settings(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if value is not None}

    def to_toml(self) -> str:
        import tomlkit  # It comes with the extra, which reading a config does not need.

        return tomlkit.dumps({"version": FORMAT.version, **self.settings()})


KEYS = [field.name for field in dataclasses.fields(Config)]


def differences(run: Config, other: Config) -> str:
    """In words, the settings that would change a run under way. Where it runs may change."""
    return "; ".join(
        f"{key} is {shown(getattr(run, key))}, not {shown(getattr(other, key))}"
        for key in KEYS
        if key not in ("device", "threads") and getattr(run, key) != getattr(other, key)
    )


def read_settings(path: Path, is_stored: bool = False) -> dict[str, Any]:
    """The settings that a TOML file gives, checked one by one."""
    return parse_settings(read_text(path, "config", MAX_CONFIG_BYTES), str(path), is_stored)


def parse_settings(text: str, source: str, is_stored: bool = False) -> dict[str, Any]:
    """`is_stored` marks the config that a run keeps of itself, in which reflexes are numbers."""
    if not text.strip():
        raise InputError(f"{source} is empty")
    text = re.sub(r"\r+\n?", "\n", text)
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source} is not valid TOML: {error}{_culprit(text, str(error))}") from None
    with errors_from(source):
        FORMAT.upgrade(table, table.pop("version", FORMAT.version))
        for key in ("opponent", "reflexes", "league_reflexes") if is_stored else ():
            _several(lambda _, spelling: without_me(spelling))(key, table.get(key))
        return checked(table)


def _culprit(text: str, message: str) -> str:
    """The line that a message of tomllib's points at, with what cannot be seen in it spelled out."""
    if not (found := re.search(r"at line (\d+)", message)):
        return ""
    line = text.split("\n")[int(found[1]) - 1]
    return f": {shown(line)}" + ("; put a Windows path in single quotes" if "\\" in line else "")


def checked(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Each setting in its stored form. `out` is where the run goes, and so no part of its config."""
    checks: dict[str, Check] = {field.name: field.metadata["check"] for field in dataclasses.fields(Config)}
    checks["out"] = partial(_text, example="runs/mine")
    return {key: checks[one_of("setting", key, checks)](key, value) for key, value in settings.items()}
