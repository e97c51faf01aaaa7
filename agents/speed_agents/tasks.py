"""The named tasks: single classic rounds against `hard`'s strategy."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from speed_env.errors import InputError, one_of
from speed_env.reflexes import Reflexes
from speed_env.rules import Rules

OPPONENT = "hard"
ANY_REFLEXES = (
    "hard",
    "150ms",
    "250ms",
    "400ms,chain=200",
    "500ms",
    "900ms",
    "600ms,chain=300,jitter=0.4,spread=lognormal",
    "1200ms,jitter=0.5,spread=lognormal",
)


@dataclass(frozen=True)
class Task:
    """Results are quoted under its name and its id, so nothing here may change."""

    name: str
    env_id: str
    spellings: tuple[str, ...]
    encoding: str
    play_ahead: bool = False
    equal_reflexes: bool = True
    """Otherwise the opponent keeps its own."""

    @property
    def rules(self) -> Rules:
        return Rules.preset("classic", rounds_to_win=1, play_ahead=self.play_ahead)

    @property
    def reflexes(self) -> Reflexes | list[Reflexes]:
        """The learner's. From a list, each round draws one."""
        choices = [Reflexes.parse(spelling) for spelling in self.spellings]
        return choices if len(choices) > 1 else choices[0]

    @property
    def opponent_spellings(self) -> tuple[str, ...]:
        return self.spellings if self.equal_reflexes else (OPPONENT,)

    def __str__(self) -> str:
        own = "; ".join(str(Reflexes.parse(spelling)) for spelling in self.spellings)
        parts = [f"both players at {own}" if self.equal_reflexes else f"only the player is late, at {own}"]
        parts += ["with playing ahead"] if self.play_ahead else []
        parts += ["no player is given card counts"] if self.hides_counts else []
        return f"{self.name}: {'; '.join(parts)}"

    def refuse(self, given: Collection[str]) -> None:
        """Any of these settings would make it another task."""
        if given:
            raise InputError(
                f"the task {self.name} does not take {', '.join(given)}: a task fixes the game, "
                "and Speed-v0 takes any opponent, reflexes, rules and encoding"
            )

    def settings(self, given: Collection[str]) -> dict[str, Any]:
        """The arguments of an env, unless others were `given`."""
        self.refuse(given)
        shared = {"opponent": OPPONENT, "rules": self.rules, "equal_reflexes": self.equal_reflexes}
        return shared | {"reflexes": self.reflexes, "encoding": self.encoding}

    @property
    def hides_counts(self) -> bool:
        return self.encoding == "relative-memory"


TASKS = {
    task.name: task
    for task in (
        Task("equal", "SpeedEqual-v0", ("hard",), "relative"),
        Task("lag", "SpeedLag-v0", ("hard,lag=100",), "relative"),
        Task("random-lag", "SpeedRandomLag-v0", ("hard,lag=100,lag_jitter=1",), "relative"),
        Task("memory", "SpeedMemory-v0", ("hard",), "relative-memory"),
        Task("any-reflexes", "SpeedAnyReflexes-v0", ANY_REFLEXES, "relative+reflexes"),
        Task("ahead", "SpeedAhead-v0", ("hard",), "ahead", play_ahead=True),
        Task("late", "SpeedLate-v0", ("hard,lag=100",), "ahead", play_ahead=True, equal_reflexes=False),
    )
}


def task_named(name: object) -> Task:
    """By its name or its env's id."""
    names = {task.env_id: task.name for task in TASKS.values()}
    plain = names.get(name.removeprefix("speed_agents:"), name) if isinstance(name, str) else name
    return TASKS[one_of("task", plain, TASKS)]
