"""The note that a Speed env leaves on a Stable-Baselines3 model, so that its zip tells where it trained."""

import inspect
import json
import sys
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from speed_agents.policies.sb3_wrappers import read_env
from speed_env.errors import errors_from
from speed_env.reflexes import Reflexes, as_stored
from speed_env.support.formats import Format, parse_json

FORMAT = Format("speed-training-note", "training note", 1)
NOTE, LABEL = "speed_training", "speed_reflexes"
"""The model's attribute; and that of our envs' spaces and of a run's zip, for one that has not learned."""


@dataclass(frozen=True)
class Training:
    """What is on record of a model's last training."""

    reflexes: Reflexes | None = None
    normaliser_count: float | None = None
    """As `ModelEnv` has it, or None if there is no note."""
    other_wrapper: str | None = None


def leave_note() -> None:
    """For an env's `reset`. A model resets each new env as it starts to learn, and is its caller then."""
    frame = inspect.currentframe() if "stable_baselines3" in sys.modules else None
    while frame is not None and frame.f_code.co_name != "_setup_learn":
        frame = frame.f_back
    if frame is not None and hasattr(model := frame.f_locals.get("self"), "_last_obs"):
        note = getattr(model, NOTE, {}).get("json")
        if not (isinstance(note, _Note) and note.progress == _progress_of(model)):  # As from its other envs.
            setattr(model, NOTE, {"json": _Note(model)})


def update_notes() -> None:
    """Before an env's reflexes change: the new ones count only for a model that then trains on."""
    for note in list(_NOTES):
        note.update()


def env_trained_in(model: Any) -> Any:
    """A model forgets its last observation when it is given another env."""
    return None if getattr(model, "_last_obs", None) is None else model.env


def _progress_of(model: Any) -> tuple[int, int]:
    return model.start_time, model.num_timesteps


class _Note:
    """It follows the model's training, and becomes plain text when the model is saved."""

    def __init__(self, model: Any) -> None:
        self._model, self._env = model, model.env
        self._read()
        _NOTES.add(self)

    def update(self) -> None:
        if env_trained_in(self._model) is self._env and self.progress != _progress_of(self._model):
            self._read()

    def _read(self) -> None:
        env = read_env(self._env, asks_subprocesses=False)  # They may be in the middle of a step.
        self.progress = _progress_of(self._model)
        self._content = {
            "start_time": self._model.start_time,
            "reflexes": env.reflexes and str(env.reflexes),
            "normaliser_count": env.normaliser_count,
            "other_wrapper": env.other_wrapper,
        }

    def __str__(self) -> str:
        self.update()
        return json.dumps(FORMAT.header | self._content)

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)


_NOTES = weakref.WeakSet[_Note]()


def training_on_record(saved: Mapping[str, Any], space: Mapping[str, Any], has_optimised: bool) -> Training:
    """From the attributes of a model and of its observation space, or from their copies in its zip."""
    if not saved.get("start_time") and not has_optimised:  # Neither `learn` nor `set_parameters` was called.
        label = saved.get(LABEL) or space.get(LABEL)
        return Training(Reflexes.parse(as_stored(label)) if label else None)
    if not isinstance(note := saved.get(NOTE), dict):
        return Training()
    from speed_agents.policies.policy_headers import TrainingNote  # Here, since it loads pydantic.
    from speed_env.support.schemas import parsed

    with errors_from(f"its {NOTE}"):
        noted = parsed(TrainingNote, FORMAT.read(parse_json(str(note.get("json")))))
    if noted.start_time != saved.get("start_time"):  # It has since learned where no note could be left.
        return Training()
    return Training(noted.reflexes, noted.normaliser_count, noted.other_wrapper)
