"""Writing an actor as a policy file, which is kept only if it chooses as the actor does."""

import logging
import tempfile
import textwrap
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch

from speed_agents.evaluation import evaluate
from speed_agents.functions import from_function
from speed_agents.players import load
from speed_agents.policies import onnx_file
from speed_agents.policies.network import Network, best_actions
from speed_agents.policies.policy_file import save_policy
from speed_agents.policies.spelling import POLICY_SUFFIXES
from speed_agents.policy import Policy
from speed_agents.tasks import ANY_REFLEXES
from speed_env.errors import InputError
from speed_env.reflexes import Reflexes
from speed_env.support.arrays import Array
from speed_env.support.extras import require_extra
from speed_env.support.files import write_atomically
from speed_env.user_text import printable
from speed_train.exporting.actors import Actor, plain_network

CHECKED_MATCHES = 32
_TIE = 1e-4
"""Scores this close, for their size, are ranked either way by float32's rounding."""


def write_actor(actor: Actor, reflexes: Reflexes, path: Path, overwrite: bool) -> Path:
    """A path without a policy's suffix gets the one that fits."""
    network, suffix = plain_network(actor), path.suffix.lower()
    if suffix not in POLICY_SUFFIXES:
        suffix = ".npz" if network else ".onnx"
        path = path.with_name(path.name + suffix)
    if suffix == ".npz" and network is None:
        raise InputError(
            f"an .npz file holds only a plain multi-layer perceptron: write {path.with_suffix('.onnx')}"
        )
    if path.exists() and not overwrite:
        raise InputError(
            f"{path} exists: replace it with --overwrite (overwrite=True), or choose another name"
        )
    with tempfile.TemporaryDirectory() as scratch:
        trial = Path(scratch, f"policy{suffix}")
        if suffix == ".npz" and network:
            save_policy(trial, network, reflexes)
        else:
            trial.write_bytes(_onnx_of(actor, reflexes))
        try:
            _check(actor, load(trial).policy)
        except InputError as error:
            raise InputError(str(error).replace(str(trial), str(path))) from None
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, trial.read_bytes())
    return path


def _onnx_of(actor: Actor, reflexes: Reflexes) -> bytes:
    require_extra("train", "onnx", "onnxruntime", "onnxscript")
    onnx_file.runtime()
    import onnx

    examples = actor.examples(3)
    games, log = torch.export.Dim("games"), logging.getLogger("torch.onnx")
    level = log.level
    log.setLevel(logging.CRITICAL)  # It lists the optional libraries that it does not find.
    try:
        with warnings.catch_warnings(action="ignore"):
            program: Any = torch.onnx.export(
                actor.eval(),
                kwargs=examples,
                dynamic_shapes={name: {0: games} for name in examples},
                dynamo=True,
                verbose=False,
                input_names=list(examples),
                output_names=onnx_file.OUTPUTS[: 1 + ("state" in examples)],
            )
    except torch.onnx.OnnxExporterError as error:
        cause = printable(textwrap.shorten(str(error.__cause__ or error).strip().partition("\n")[0], 300))
        raise InputError(f"torch cannot write this model as ONNX: {cause}") from error
    finally:
        log.setLevel(level)
    model = program.model_proto
    for part in onnx_file.parts_of(model):  # These quote the model's source, and its paths.
        for name in {"metadata_props", "doc_string"}.intersection(part.DESCRIPTOR.fields_by_name):
            part.ClearField(name)
    metadata = {
        "format_version": 2 if actor.input.is_dict else 1,  # So that more can read it.
        "encoding": actor.input.encoding.name,
        "reflexes": reflexes,
        "masked": str(actor.masked).lower(),
        onnx_file.CHECKSUM: onnx_file.checksum_of(model),
    }
    onnx.helper.set_model_props(
        model, {key: str(value) for key, value in (onnx_file.FORMAT.header | metadata).items()}
    )
    return bytes(model.SerializeToString())


def _check(actor: Actor, written: Policy) -> None:
    """The model plays matches, and the file is asked beside it, each with its own memory."""
    size = actor.input.state_size

    def both(observations: Array, masks: Array, state: Array) -> tuple[Array, Array]:
        actions, own_state = _ask_model(actor, observations.copy(), masks, state[:, :size].copy())
        memory = np.ascontiguousarray(state[:, size:])
        scores, file_state = _ask_file(written, observations, masks, memory)
        alone = _ask_file(written, observations[:1], masks[:1], memory[:1])[0]
        if not np.allclose(alone, scores[:1], rtol=0, atol=10 * _TIE * (1 + np.abs(alone).max())):
            raise InputError("the model scores a game alone otherwise than in a batch, so it was not written")
        rows, chosen = np.arange(len(scores)), best_actions(scores, masks if actor.masked else None)
        best, models = scores[rows, chosen], scores[rows, actions]
        if not ((chosen == actions) | (np.abs(best - models) <= _TIE * (1 + np.abs(best)))).all():
            raise InputError(
                "the file would not choose as the model does, so it was not written: the model may draw "
                "random numbers, or keep a memory that is not in its state"
            )
        # Play on with a card that fits, since an untrained model may wait for ever.
        return best_actions(scores[:, 1:], masks[:, 1:]) + 1, np.hstack([own_state, file_state])

    checker = from_function(both, actor.input.encoding.name, initial_state=np.zeros(2 * size, np.float32))
    evaluate(
        checker,
        reflexes=[*ANY_REFLEXES, "hard,lag=100,lag_jitter=1"],
        games=CHECKED_MATCHES,
        rounds_to_win=2,
        seed=0,
    )


def _ask_model(actor: Actor, observations: Array, masks: Array, state: Array) -> tuple[Array, Array]:
    if actor.held is not None:
        return actor.held(observations, masks, state)
    with torch.no_grad():
        results = actor(torch.from_numpy(observations), state=torch.from_numpy(state))
    scores, after = results if actor.input.state_size else (results, state)
    return best_actions(scores.numpy(), masks if actor.masked else None), np.asarray(after)


def _ask_file(written: Policy, observations: Array, masks: Array, state: Array) -> tuple[Array, Array]:
    if isinstance(written, Network):
        return written.scores(observations), state
    assert isinstance(written, onnx_file.OnnxPolicy)
    return written.scores(observations, masks, state)
