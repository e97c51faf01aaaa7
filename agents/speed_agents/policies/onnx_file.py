"""A policy of any architecture, as an ONNX file. Anyone may have made it, so it may only compute."""

import functools
import hashlib
import os
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from speed_agents.policies.function import MAX_STATE_BYTES, FunctionPolicy
from speed_agents.policies.network import best_actions
from speed_agents.policies.policy_file import MAX_BYTES
from speed_agents.policy import Chooser, Player, Policy
from speed_env.errors import InputError, errors_from, shown
from speed_env.reflexes import Reflexes
from speed_env.support.arrays import Array
from speed_env.support.extras import require_extra
from speed_env.support.files import read_bytes
from speed_env.support.formats import Format
from speed_env.user_text import printable

if TYPE_CHECKING:
    from speed_agents.policies.policy_headers import PolicyHeader

FORMAT = Format("speed-onnx-policy", "ONNX policy", 2, version_key="format_version")
MAX_WORKING_BYTES = 2**30
MAX_NODES = 20_000
OUTPUTS = ("scores", "next_state")
_DOMAINS = ("", "ai.onnx", "ai.onnx.ml")  # A vendor's operators can load files and libraries.
_RANDOM = ("Random", "Bernoulli", "Multinomial")
CHECKSUM = "weights_sha256"
_ROWS_AT_ONCE = 2_048
_PLACE_IN_SOURCE = re.compile(
    r"\[ONNXRuntimeError\] : \d+ : \w+ : |\S+\.(?:cc|h):\d+ (?:[^()]*\([^()]*\) |\S+::\S+ )?"
)
"""How onnxruntime's messages begin: a code, a file, and a C++ signature or, on Windows, a name."""


class OnnxPolicy(Policy):
    """It is pickled as its file's bytes."""

    def __init__(self, data: bytes, name: str) -> None:
        self._data, self.name, header = data, name, _header_of(data, name)
        with errors_from(f"cannot use the ONNX policy {name}"):
            self.encoding, self.reflexes, self.masked = header.encoding, header.reflexes, header.masked
            self._session = _session_of(data)
            self._widths = self._checked_widths()
            self.state_size = self._widths.get("state", 0)
            for rows in (1, 3):
                sizes = self.encoding.size, self.encoding.actions, self.state_size
                self._run(*(np.zeros((rows, size), np.float32) for size in sizes))

    @property
    def plays_ahead(self) -> bool:
        return self.encoding.plays_ahead

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self._data).hexdigest()

    def scores(self, observations: Array, masks: Array, state: Array) -> tuple[Array, Array]:
        """And the next state. Both states have no columns if it has no memory."""
        given = observations, masks.astype(np.float32), state
        starts = range(0, len(observations), _ROWS_AT_ONCE)
        with errors_from(f"the ONNX policy {self.name} failed"):
            parts = [self._run(*(each[at : at + _ROWS_AT_ONCE] for each in given)) for at in starts]
        scores, next_state = map(np.concatenate, zip(*parts, strict=True))
        return scores, next_state

    def chooser(self) -> Chooser:
        return FunctionPolicy(
            self._choose, self.encoding, self.name, np.zeros(self.state_size, np.float32)
        ).chooser()

    def __reduce__(self) -> tuple[Any, ...]:
        return OnnxPolicy, (self._data, self.name)

    def _choose(self, observations: Array, masks: Array, state: Array) -> tuple[Array, Array]:
        scores, state = self.scores(observations, masks, state)
        return best_actions(scores, masks if self.masked else None), state

    def _checked_widths(self) -> dict[str, int]:
        """Of the inputs that it takes."""
        inputs = {each.name: each for each in self._session.get_inputs()}
        outputs = [each.name for each in self._session.get_outputs()]
        needed = OUTPUTS[: 1 + ("state" in inputs)]
        if inputs.keys() - {"masks", "state"} != {"observations"} or not set(needed) <= set(outputs):
            raise InputError(
                f"it takes {shown(list(inputs))} and gives {shown(outputs)}, but a policy takes observations "
                "and perhaps masks and gives scores, and with a memory also takes state and gives next_state"
            )
        for name, each in inputs.items():
            if each.type != "tensor(float)" or len(each.shape) != 2 or not isinstance(each.shape[1], int):
                raise InputError(f"{name} must be float32, with a row of fixed length for each game")
            if isinstance(each.shape[0], int):
                raise InputError(
                    f"{name} has exactly {each.shape[0]} rows: export it with a dynamic first axis"
                )
        widths = {name: each.shape[1] for name, each in inputs.items()}
        for name, size in {"observations": self.encoding.size, "masks": self.encoding.actions}.items():
            if widths.get(name, size) != size:
                raise InputError(
                    f"its {name} have {widths[name]:,} numbers, "
                    f"but the {self.encoding.name} encoding has {size}"
                )
        if not 0 < 4 * widths.get("state", 1) <= MAX_STATE_BYTES:
            raise InputError(
                f"its state has {widths['state']:,} numbers, and may have 1 to {MAX_STATE_BYTES // 4:,}"
            )
        return widths

    def _run(self, observations: Array, masks: Array, state: Array) -> tuple[Array, Array]:
        given = {"observations": observations, "masks": masks, "state": state}
        try:
            results = self._session.run(
                OUTPUTS[: 1 + bool(self.state_size)], {name: given[name] for name in self._widths}
            )
        except Exception as error:  # onnxruntime's kinds share no base.
            raise InputError(_reason(error)) from None
        shapes = (len(observations), self.encoding.actions), state.shape
        for name, result, shape in zip(OUTPUTS, results, shapes, strict=False):
            if not isinstance(result, np.ndarray) or result.dtype.kind != "f" or result.shape != shape:
                found = (
                    f"{result.dtype} of shape {result.shape}"
                    if isinstance(result, np.ndarray)
                    else "no array"
                )
                raise InputError(f"its {name} must be floats of shape {shape}, not {found}")
            if np.isnan(result).any():
                raise InputError(f"its {name} holds NaN")
        return results[0], results[1] if self.state_size else state


def load_onnx(path: Path) -> Player:
    policy = OnnxPolicy(read_bytes(path, "policy file", MAX_BYTES), str(path))
    return Player(str(path), policy, policy.reflexes)


def reflexes_of_onnx(path: Path) -> Reflexes:
    """Without running it."""
    return _header_of(read_bytes(path, "policy file", MAX_BYTES), str(path)).reflexes


def _header_of(data: bytes, name: str) -> "PolicyHeader":
    from speed_agents.policies.policy_headers import PolicyHeader  # Here, since it loads pydantic.
    from speed_env.support.schemas import parsed

    require_extra("onnx")
    with errors_from(f"cannot use the ONNX policy {name}"):
        texts = _checked_metadata(data)
        with errors_from("its metadata"):
            return parsed(PolicyHeader, FORMAT.read({"masked": True} | texts))


def _checked_metadata(data: bytes) -> dict[str, Any]:
    import onnx

    try:
        model = onnx.ModelProto.FromString(data)
    except Exception:  # protobuf's, whose message says no more than this.
        model = None
    if model is None or not model.HasField("graph"):
        raise InputError("it is empty" if not data else "it is cut off, damaged or no ONNX file")
    nodes = 0
    for part in parts_of(model):
        if isinstance(part, onnx.TensorProto) and (part.external_data or part.data_location):
            raise InputError("it keeps weights in another file: save it as one, without external data")
        if isinstance(part, onnx.NodeProto):
            if part.domain not in _DOMAINS or part.op_type == "Loop":
                raise InputError(
                    f"it uses {shown(part.op_type)}, and only standard operators but Loop are run"
                )
            if part.op_type.startswith(_RANDOM):
                raise InputError(
                    f"it draws random numbers ({shown(part.op_type)}), so no seed would repeat its games"
                )
            if (nodes := nodes + 1) > MAX_NODES:
                raise InputError(f"it has more than {MAX_NODES:,} operators")
    if model.functions:
        raise InputError("it defines functions of its own: inline them, as onnx.inliner does")
    metadata = {each.key: each.value for each in model.metadata_props}
    if CHECKSUM in metadata and metadata[CHECKSUM] != checksum_of(model):
        raise InputError(f"its weights are damaged. If you changed them, take {CHECKSUM} out of its metadata")
    return {key: text if key == "reflexes" else _value_of(str(text)) for key, text in metadata.items()}


def checksum_of(model: Any) -> str:
    return hashlib.sha256(b"".join(each.raw_data for each in model.graph.initializer)).hexdigest()


def _value_of(text: str) -> object:
    """Metadata is all text."""
    if re.fullmatch("[0-9]{1,9}", text):
        return int(text)
    return {"true": True, "false": False}.get(text.lower(), text)


def parts_of(message: Any) -> Iterator[Any]:
    """Every message inside, however deep: a tensor can lie in an attribute of a node of a subgraph."""
    yield message
    for field, value in message.ListFields():
        if field.message_type is not None:
            for each in [value] if hasattr(value, "ListFields") else value:
                yield from parts_of(each)


def _session_of(data: bytes) -> Any:
    options = runtime().SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = (
        1  # So that sums do not vary with the cores.
    )
    options.log_severity_level = 4
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.add_session_config_entry("session.load_model_format", "ONNX")
    try:
        # Folding constants would compute outside the limit on memory.
        return runtime().InferenceSession(
            data,
            options,
            ["CPUExecutionProvider"],
            disabled_optimizers={"ConstantFolding"},
            enable_fallback=False,
        )
    except Exception as error:
        raise InputError(_reason(error)) from None


@functools.cache
def runtime() -> Any:
    """Call it before anything else imports onnxruntime, which would send reports to its makers."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime as ort

    ort.disable_telemetry_events()  # In case the user's program imported it first.
    memory = ort.OrtMemoryInfo("Cpu", ort.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, ort.OrtMemType.DEFAULT)
    ort.create_and_register_allocator(memory, ort.OrtArenaCfg({"max_mem": MAX_WORKING_BYTES}))
    return ort


def _reason(error: Exception) -> str:
    if "Available memory of" in str(error):
        return f"it needs more than {MAX_WORKING_BYTES // 2**30} GiB to run"
    words = _PLACE_IN_SOURCE.sub("", str(error))
    return f"onnxruntime says: {printable(textwrap.shorten(words, 600, placeholder=' ...'))}"
