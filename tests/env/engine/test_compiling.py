"""The compiled cache, and each fast way beside its plain one."""

import functools
import importlib
import io
import json
import sys
import types
from pathlib import Path

import numba
import numpy as np
import pytest

from speed_agents.driver import loop
from speed_agents.policies import rollouts, strategies
from speed_env import BatchEnv
from speed_env.engine import batch_step, cache, encode, game_steps, parallel_step, plain, sampling, simd
from speed_env.support import compiling
from tests import ROOT, SAMPLES, digests, games
from tests.processes import copy_packages, edit, python

# It compiles one small entry point, which calls a rule in another file.
FIRST_RANK = """
import numpy as np
from speed_env.engine import game_steps, state
sights = np.zeros(1, state.SIGHT)
game_steps.look_from(np.zeros(1, state.GAME), None, 0, sights)
print(sights["hand"][0, 0], "cached" if game_steps.look_from.stats.cache_hits else "compiled")
"""


@pytest.fixture
def first_rank(tmp_path):
    copy_packages(tmp_path)
    return lambda **environment: python("-c", FIRST_RANK, **environment).strip()


@pytest.mark.long
def test_an_edit_of_one_rule_leaves_no_stale_compiled_caller(first_rank):
    assert [first_rank(), first_rank()] == ["0 compiled", "0 cached"]
    edit(Path("speed_env/engine/cards.py"), "[card % RANKS if", "[(card + 5) % RANKS if")
    assert first_rank() == "5 compiled"


@pytest.mark.long
def test_a_first_run_says_why_it_is_slow_once_and_only_to_a_person(first_rank):
    def notices(is_terminal, cache):
        watched = f"import sys; sys.stderr = sys.stdout; sys.stderr.isatty = lambda: {is_terminal}\n"
        lagged = (
            "game_steps.look_from(np.zeros(1, state.GAME), np.zeros((1, 2), state.SEEN_TABLE), 0, sights)"
        )
        return python("-c", watched + FIRST_RANK + lagged, NUMBA_CACHE_DIR=cache).count("Speed is compiling")

    assert [notices(True, "a"), notices(True, "a"), notices(False, "b")] == [1, 0, 0]


def test_the_notice_does_not_trip_over_a_users_own_standard_error(monkeypatch):
    lines, closed = [], io.StringIO()
    closed.close()
    logger = types.SimpleNamespace(write=lines.append)
    for stream in (None, closed, logger, types.SimpleNamespace(write=lines.append, isatty=lambda: True)):
        monkeypatch.setattr(sys, "stderr", stream)
        compiling.say_why_it_is_slow.__wrapped__()
    assert "".join(lines).count("Speed is compiling") == 1


def modules_compiled_into(module):
    """Those that define a function which its compiled code calls, or a constant which that code reads."""
    found, unread = set(), [each for each in vars(module).values() if hasattr(each, "py_func")]
    named = [each for name, each in sys.modules.items() if name.startswith("speed_")]
    ours = [each for each in named if not hasattr(each, "__speed_home__")]  # Not other tests' bots.
    sources, read = {each.__name__: Path(each.__file__).read_text("utf-8") for each in ours}, set()
    while unread:
        function = unread.pop().py_func
        found.add(function.__module__)
        names = {**function.__globals__}
        for imported in (value for value in function.__globals__.values() if any(value is m for m in ours)):
            names = vars(imported) | names
        for name in set(function.__code__.co_names) & set(names):
            value = names[name]
            if hasattr(value, "py_func") and value not in read:
                read.add(value)
                unread.append(value)
            elif not (isinstance(value, types.ModuleType) or f"\n{name}" in sources[function.__module__]):
                found |= {
                    each.__name__
                    for each in ours
                    if vars(each).get(name) is value and f"\n{name} = " in sources[each.__name__]
                }
    return found


@pytest.mark.parametrize(
    "module", [loop, rollouts, sampling, strategies, batch_step, encode, game_steps, parallel_step]
)
def test_an_edit_of_any_file_that_is_compiled_in_changes_the_fingerprint(module, monkeypatch):
    compiled_in, fingerprint = modules_compiled_into(module), cache.fingerprint.__wrapped__
    assert compiled_in >= {"speed_env.engine.cards", "speed_env.table"}
    assert module is not loop or compiled_in >= {"speed_env.reflexes", strategies.__name__}
    before = fingerprint(module.__name__)
    for name in compiled_in | {"speed_env.engine.jit"}:
        Path("edited.py").write_bytes(Path(sys.modules[name].__file__).read_bytes() + b"# Edited.\n")
        with monkeypatch.context() as patch:
            patch.setattr(sys.modules[name], "__file__", "edited.py")
            assert fingerprint(module.__name__) != before, name


def zero_a_block(data):
    return data[:1_000] + bytes(1_000) + data[2_000:]


def test_a_damaged_cache_heals_by_itself(tmp_path, monkeypatch):
    def run():
        function = importlib.reload(importlib.import_module("doubling")).double
        return function(21), "cached" if function.stats.cache_hits else "compiled"

    source = "from speed_env.engine.jit import entry_point\n@entry_point\ndef double(n): return 2 * n"
    Path("doubling.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    run()
    for suffix, damage in [("nbi", lambda _: b""), ("nbc", lambda _: b""), ("nbc", zero_a_block)]:
        (path,) = Path().rglob(f"*.{suffix}")
        path.write_bytes(damage(path.read_bytes()))
        assert run() == (42, "compiled")
    assert run() == (42, "cached")


def test_the_cache_never_hands_out_the_code_of_another_signature(tmp_path, monkeypatch):
    """As when two processes that save at once pick the same file."""
    Path("halving.py").write_text(
        "from speed_env.engine.jit import entry_point\n@entry_point\ndef half(n): return n / 2"
    )
    monkeypatch.syspath_prepend(tmp_path)
    module = importlib.import_module("halving")
    assert (module.half(3), module.half(0.5)) == (1.5, 0.25)
    for_integers, for_floats = sorted(Path().rglob("*.nbc"))
    for_floats.write_bytes(for_integers.read_bytes())
    half = importlib.reload(module).half
    assert (half(0.5), half.stats.cache_hits) == (0.25, {})


def test_it_runs_where_no_cache_can_be_written(first_rank):
    # Files where the folders would go: unlike permissions, they stop root too.
    for blocked in ("speed_env/engine/__pycache__", "home"):
        Path(blocked).touch()
    home = str(Path("home").resolve())
    assert first_rank(HOME=home, XDG_CACHE_HOME=home) == "0 compiled"


@pytest.mark.parametrize(
    "paths",
    [
        ["watch", "evaluate, a few", "live", "live, a slow policy", "gymnasium, a bot"],
        ["parallel, own plays shown", "aec", "batch", "vector, same step"],
    ],
)
@pytest.mark.long
def test_plain_python_plays_the_same_games(paths):
    script = f"import json; from tests import digests; print(json.dumps(digests.digests({paths})))"
    released = json.loads((SAMPLES / "digests.json").read_text())
    played = json.loads(python("-W", "error::RuntimeWarning", "-c", script, cwd=ROOT, NUMBA_DISABLE_JIT="1"))
    assert played == {path: released[path] for path in paths}


def test_plain_python_lags_and_searches_as_compiled_code_does(capsys):
    script = """
import random
from speed_agents import evaluate, rollouts
from speed_env import Game
print(evaluate("hard@hard,lag=100,lag_jitter=1", "hard@hard,lag=50", games=4, seed=1))
game = Game("quick", "hard,lag=100", 1)
print(rollouts(game.view(game.asked[0]), 5, random.Random(1)))
print(ascii(str(Game.from_view(game.view(1), random.Random(1)))))
"""
    exec(script, {})
    assert python("-c", script, NUMBA_DISABLE_JIT="1") == capsys.readouterr().out


@pytest.mark.parametrize("count", [5, 13, 122])
@pytest.mark.parametrize(
    ("fast", "slow", "source", "dtype"),
    [
        (simd.write_bits, plain.write_bits, 0b1_0110_0101_1001, np.int8),
        (simd.write_bits, plain.write_bits, 0b1_0110_0101_1001, np.float32),
        (simd.write_counts, plain.write_counts, 0x4_0312_2104_3301, np.float32),
        (simd.write_copy, functools.partial(plain.write_scaled, 1), np.arange(122, dtype=np.int8), np.int32),
        (simd.write_quarters, functools.partial(plain.write_scaled, 0.25), np.arange(122) % 5, np.float32),
        (
            simd.read_quarters,
            functools.partial(plain.write_scaled, 4),
            np.arange(122, dtype="f4") / 4,
            np.int8,
        ),
    ],
    ids=["bits", "bits as floats", "counts", "copy", "quarters", "from quarters"],
)
def test_vector_instructions_write_what_a_plain_loop_does_and_no_more(fast, slow, source, dtype, count):
    count = min(count, 15 if fast is simd.write_counts else 31) if isinstance(source, int) else count
    written, expected = np.full(130, 7, dtype), np.full(130, 7, dtype)
    numba.njit(lambda target, source: fast(target, 3, count, source))(written, source)
    slow(expected, 3, count, source)
    assert written.tolist() == expected.tolist()


@pytest.mark.parametrize("encoding", ["slots", "relative"])
def test_a_batch_gives_the_same_steps_without_its_memo(encoding):
    def steps(uses_memo):
        batch, quiet = BatchEnv(16, "hard", rules="quick", tick_ms=30, encoding=encoding, shaping=0.2), 0
        _, info = batch.reset(seed=1)
        for _ in range(1_000):
            batch._memos["quiet_until"] *= uses_memo
            *arrays, info = batch.step(games.lowest_play(info["action_mask"]))
            quiet += (batch._memos["now"] != batch._games.rows["now"]).sum()
            yield from (*arrays, info["action_mask"])
        assert quiet > 8_000 if uses_memo else quiet == 0

    assert digests.digest_of(steps(uses_memo=True)) == digests.digest_of(steps(uses_memo=False))
