import pickle
import shutil
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from onnx import TensorProto, helper, numpy_helper

from speed_agents import evaluate, load
from speed_agents.policies import onnx_file
from speed_env import InputError
from tests import SAMPLES
from tests.agents.helpers import by_name, speed, tournament
from tests.damage import damaged_bytes
from tests.processes import python

SAMPLE = SAMPLES / "policy-v1.onnx"
METADATA = {
    "format": "speed-onnx-policy",
    "format_version": "1",
    "env_version": "0",
    "encoding": "relative",
    "reflexes": "400ms",
}
node = helper.make_node


def rows(name, *shape, kind=TensorProto.FLOAT):
    return helper.make_tensor_value_info(name, kind, shape)


def model(nodes=None, inputs=None, outputs=None, weights=None, **metadata):
    """By default it plays the last action that fits."""
    weights = {"weight": np.zeros((108, 5), np.float32), "bias": np.arange(5, dtype=np.float32)} | (
        weights or {}
    )
    graph = helper.make_graph(
        nodes or [node("Gemm", ["observations", "weight", "bias"], ["scores"])],
        "policy",
        inputs or [rows("observations", "games", 108)],
        outputs or [rows("scores", None, None)],
        [numpy_helper.from_array(np.asarray(value), name) for name, value in weights.items()],
    )
    made = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=10)
    helper.set_model_props(made, {key: value for key, value in (METADATA | metadata).items() if value})
    return made


def saved(made):
    Path("policy.onnx").write_bytes(made if isinstance(made, bytes) else made.SerializeToString())
    return "policy.onnx"


def test_a_file_from_any_framework_plays_as_the_same_weights_do_in_an_npz():
    weight = np.random.default_rng(1).normal(size=(108, 5)).astype(np.float32)
    bias = np.array([-50, 0, 0, 0, 0], np.float32)
    header = {
        "format": "speed-policy",
        "format_version": 1,
        "env_version": 0,
        "activation": "relu",
        "masked": True,
    }
    np.savez("same.npz", **header, encoding="relative", reflexes="400ms", weight_0=weight.T, bias_0=bias)
    results = [
        evaluate(each, "normal", games=400, seed=1)
        for each in (saved(model(weights={"weight": weight, "bias": bias})), "same.npz")
    ]
    assert len({(each.wins, each.interval, each.reflexes) for each in results}) == 1


def test_each_game_has_its_own_state_from_zeros_on():
    """It counts its choices, and waits at the first of them."""
    nodes = [
        node("Add", ["state", "one"], ["next_state"]),
        node("Gemm", ["state", "eager", "bias"], ["scores"]),
    ]
    weights = {
        "one": np.float32(1),
        "eager": np.float32([[0, 9, 9, 9, 9]]),
        "bias": np.float32([1, 0, 0, 0, 0]),
    }
    inputs, outputs = (
        [rows("observations", "n", 108), rows("state", "n", 1)],
        [rows("scores", "n", 5), rows("next_state", "n", 1)],
    )
    env = gymnasium.make("Speed-v0", opponent=saved(model(nodes, inputs, outputs, weights)), rules="quick")
    for seed in range(3):
        env.reset(seed=seed)
        while not env.step(0)[2]:
            pass
        moves = [move for _, move in env.unwrapped.replay().decisions(1)]
        assert moves[0] is None
        assert None not in moves[1:]


@pytest.mark.long
def test_in_a_class_it_plays_the_same_games_and_one_that_fails_stops_nobody_else():
    Path("class").mkdir()
    shutil.copy(SAMPLE, "class/ann.onnx")
    diverging = [
        node("Gemm", ["observations", "weight", "bias"], ["sums"]),
        node("Sqrt", ["sums"], ["scores"]),
    ]
    shutil.copy(
        saved(model(diverging, weights={"weight": np.full((108, 5), -1, np.float32)})), "class/hard.onnx"
    )
    settings = ("hard", "--games", 20, "--seed", 1, "--move-timeout", 60)
    results = tournament("--class", "class", *settings, "--exclude", "hard.onnx", "--out", "out")
    assert by_name(results)["hard"] == by_name(tournament(SAMPLE, *settings))["hard"]
    results = tournament("--class", "class", *settings, "--out", "out")
    assert {(each["player"], "NaN" in each["reason"]) for each in results["failures"]} == {
        ("hard (entry)", True)
    }
    assert tournament("--resume", "out") == results


def test_it_is_a_player_in_tournaments_on_other_processes_and_a_changed_file_is_noticed():
    Path("class").mkdir()
    shutil.copy(SAMPLE, "class/ann.onnx")
    arguments = ("class", "hard", "--games", 20, "--seed", 1)
    results = tournament(*arguments, "--workers", 2, "--out", "results")
    assert results["pairings"] == tournament(*arguments)["pairings"]
    assert str(Path("class/ann.onnx")) in by_name(results)
    shutil.copy(saved(model(reflexes="hard")), "class/ann.onnx")
    assert tournament("--resume", "results") == results
    assert "its weights changed" in tournament(*arguments, "--out", "results")["warnings"][0]
    assert speed("check", "policy.onnx@hard", "--games", 4).status == 0


def test_the_sample_plays_without_torch_and_survives_a_pickle():
    script = (
        "import sys; sys.modules['torch'] = None; import speed_agents\n"
        f"print(speed_agents.evaluate({str(SAMPLE)!r}, games=200, seed=1).wins)"
    )
    assert (
        int(python("-c", script))
        == evaluate(pickle.loads(pickle.dumps(load(SAMPLE))), games=200, seed=1).wins
        > 70
    )


def test_without_the_extra_the_error_names_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InputError, match=r"pip install .*\[onnx\]"):
        load(SAMPLE)


def external(in_a_subgraph):
    Path("secret.bin").write_bytes(bytes(20))
    tensor = TensorProto(
        name="hidden", data_type=TensorProto.FLOAT, dims=[5], data_location=TensorProto.EXTERNAL
    )
    tensor.external_data.add(key="location", value="secret.bin")
    made = model()
    if in_a_subgraph:
        branch = helper.make_graph(
            [node("Constant", [], ["out"], value=tensor)], "branch", [], [rows("out", 5)]
        )
        made.graph.node.append(node("If", ["bias"], ["unused"], then_branch=branch, else_branch=branch))
    else:
        made.graph.initializer.append(tensor)
    return made


def greedy():
    nodes = [
        node("Expand", ["one", "huge"], ["all"]),
        node("ReduceMax", ["all"], ["most"], keepdims=0),
        node("Gemm", ["observations", "weight", "most"], ["scores"]),
    ]
    return model(nodes, weights={"one": np.float32(1), "huge": np.array([2**20, 2**11])})


BAD_FILES = {
    "it is empty": lambda: b"",
    "cut off, damaged or no ONNX file": lambda: model().SerializeToString()[:1_000],
    "no ONNX file": lambda: b"version https://git-lfs",
    "weights in another file": lambda: external(False),
    "in another file": lambda: external(True),
    "only standard operators": lambda: model(
        [node("EPContext", ["observations"], ["scores"], domain="com.microsoft")]
    ),
    "'Loop'": lambda: model([node("Loop", ["observations"], ["scores"])]),
    "more than 1 GiB": greedy,
    "its metadata: not a": lambda: model(format=None),
    'has no "reflexes"': lambda: model(reflexes=None),
    "needs numbers": lambda: model(reflexes="me"),
    "upgrade Speed": lambda: model(format_version="3"),
    "unknown encoding": lambda: model(encoding="pixels"),
    "the slots encoding has 139": lambda: model(encoding="slots"),
    "dynamic first axis": lambda: model(inputs=[rows("observations", 1, 108)]),
    "a policy takes observations": lambda: model(
        [node("Identity", ["obs"], ["scores"])], [rows("obs", "n", 108)]
    ),
    r"floats of shape \(1, 5\)": lambda: model([node("Identity", ["observations"], ["scores"])]),
    "NaN": lambda: model(weights={"bias": np.full(5, np.nan, np.float32)}),
    "onnxruntime says": lambda: model([node("Nonsense", ["observations"], ["scores"])]),
}


@pytest.mark.parametrize("message", BAD_FILES)
def test_a_bad_file_is_refused_by_name_in_one_line(message):
    with pytest.raises(InputError, match=rf"^cannot use the ONNX policy policy\.onnx: .*{message}.*$"):
        load(saved(BAD_FILES[message]()))


def test_too_new_an_opset_is_refused_in_whole_sentences():
    made = model()
    made.opset_import[0].version = 99
    with pytest.raises(InputError, match=r"says: ONNX Runtime only .* Opset 99 .* till opset \d+\.$"):
        load(saved(made))


def test_the_sample_that_takes_masks_plays_the_games_of_its_model():
    result = evaluate(SAMPLES / "policy-v2.onnx", games=200, seed=1)
    assert (result.wins, str(result.reflexes)) == (18, "250ms,chain=150")


def test_a_file_may_take_the_masks():
    nodes = [node("Mul", ["masks", "bias"], ["scores"])]
    inputs = [rows("observations", "n", 108), rows("masks", "n", 5)]
    results = [
        evaluate(saved(made), "normal", games=40, seed=1)
        for made in (model(nodes, inputs, masked="false", format_version="2"), model())
    ]
    assert results[0] == results[1]


@pytest.mark.parametrize(
    "use",
    [
        f"speed_agents.load({str(SAMPLE)!r})",
        "from torch.nn import Linear\n"
        "speed_train.export(Linear(108, 5), 'a.onnx', encoding='relative', reflexes='hard')",
    ],
    ids=["playing", "exporting"],
)
def test_onnxruntime_is_told_to_send_nothing_before_it_is_imported(use):
    script = f"""
import os, sys, speed_agents, speed_train
os.environ.pop("ORT_DISABLE_TELEMETRY")
def watch(event, details):
    if event == "import" and details[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
        os._exit(0)
sys.addaudithook(watch)
{use}
"""
    assert python("-c", script) == "1\n"


def test_a_file_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(onnx_file, "MAX_BYTES", 1_000)
    with pytest.raises(InputError, match=r"policy\.onnx is too large"):
        load(saved(model()))


@settings(max_examples=200)
@given(damaged_bytes(SAMPLE))
def test_a_damaged_file_plays_or_is_refused_in_one_line(data):
    try:
        policy = onnx_file.OnnxPolicy(data, "damaged")
    except InputError as error:
        assert "\n" not in str(error)  # noqa: PT017
    else:
        given = (np.zeros((1, size), np.float32) for size in (policy.encoding.size, 5, policy.state_size))
        assert policy.scores(*given)[0].shape == (1, 5)
