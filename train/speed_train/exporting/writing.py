"""Writing an actor as a policy file, which is kept only if it chooses as the actor does."""

import logging
import tempfile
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
from speed_env.errors import InputError, printable
from speed_env.support.arrays import Array
from speed_env.support.extras import require_extra
from speed_env.support.files import write_atomically
from speed_train.exporting.actors import Actor, plain_network

CHECKED_MATCHES = 32
_TIE = 1e-4
"""Scores this close, for their size, are ranked either way by float32's rounding."""


def write_actor(actor: Actor, path: Path, overwrite: bool) -> Path:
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
            save_policy(trial, network, actor.reflexes)
        else:
            trial.write_bytes(_onnx_of(actor))
        try:
            _check(actor, load(trial).policy)
        except InputError as error:
            raise InputError(str(error).replace(str(trial), str(path))) from None
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, trial.read_bytes())
    return path


def _onnx_of(actor: Actor) -> bytes:
    require_extra("train", "onnx", "onnxruntime", "onnxscript")
    import onnx

    examples = [torch.zeros(3, size) for size in (actor.encoding.size, actor.state_size) if size]
    games, log = torch.export.Dim("games"), logging.getLogger("torch.onnx")
    level = log.level
    log.setLevel(logging.CRITICAL)  # It lists the optional libraries that it does not find.
    try:
        with warnings.catch_warnings(action="ignore"):
            program: Any = torch.onnx.export(
                actor.module,
                tuple(examples),
                dynamic_shapes=[{0: games}] * len(examples),
                dynamo=True,
                verbose=False,
                input_names=onnx_file.INPUTS[: len(examples)],
                output_names=onnx_file.OUTPUTS[: len(examples)],
            )
    except torch.onnx.OnnxExporterError as error:
        cause = printable(str(error.__cause__ or error).strip().partition("\n")[0][:300])
        raise InputError(f"torch cannot write this model as ONNX: {cause}") from error
    finally:
        log.setLevel(level)
    model = program.model_proto
    for part in onnx_file.parts_of(model):  # These quote the model's source, and its paths.
        for name in {"metadata_props", "doc_string"}.intersection(part.DESCRIPTOR.fields_by_name):
            part.ClearField(name)
    metadata = {
        "encoding": actor.encoding.name,
        "reflexes": actor.reflexes,
        "masked": str(actor.masked).lower(),
        onnx_file.CHECKSUM: onnx_file.checksum_of(model),
    }
    onnx.helper.set_model_props(
        model, {key: str(value) for key, value in (onnx_file.FORMAT.header | metadata).items()}
    )
    return bytes(model.SerializeToString())


def _check(actor: Actor, written: Policy) -> None:
    """The model plays matches, and the file is asked beside it, each with its own memory."""
    own_size = actor.state_size if actor.held is None else np.asarray(actor.held.initial_state).size

    def both(observations: Array, masks: Array, state: Array) -> tuple[Array, Array]:
        actions, own_state = _ask_model(actor, observations.copy(), masks, state[:, :own_size].copy())
        memory = np.ascontiguousarray(state[:, own_size:])
        scores, file_state = _ask_file(written, observations, memory)
        alone = _ask_file(written, observations[:1], memory[:1])[0]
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

    initial = np.zeros(own_size + actor.state_size, np.float32)
    checker = from_function(both, actor.encoding.name, initial_state=initial)
    evaluate(
        checker,
        reflexes=[*ANY_REFLEXES, "hard,lag=100,lag_jitter=1"],
        games=CHECKED_MATCHES,
        rounds_to_win=2,
        seed=0,
    )


def _ask_model(actor: Actor, observations: Array, masks: Array, state: Array) -> tuple[Array, Array]:
    if actor.held is not None:
        actions, state = actor.held.function(observations, masks, state)
        return actions, state
    with torch.no_grad():
        given = [torch.from_numpy(each) for each in (observations, state) if each.shape[1]]
        scores, after = (
            actor.module(*given) if actor.state_size else (actor.module(*given), torch.from_numpy(state))
        )
    return best_actions(scores.numpy(), masks if actor.masked else None), after.numpy()


def _ask_file(written: Policy, observations: Array, state: Array) -> tuple[Array, Array]:
    if isinstance(written, Network):
        return written.scores(observations), state
    assert isinstance(written, onnx_file.OnnxPolicy)
    return written.scores(observations, state)
