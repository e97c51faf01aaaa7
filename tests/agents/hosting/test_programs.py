import json
import shutil
import sys
from pathlib import Path

import gymnasium
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from speed_agents import evaluate, load
from speed_agents.driver.live import LiveMatch
from speed_agents.hosting import load_hosted, program_host
from speed_agents.hosting.host import BotError
from speed_agents.policies.bot_toml import Program, read_bot_toml
from speed_env import InputError, Move
from tests import ROOT, posix_only
from tests.agents.helpers import SHELL_BOT, by_name, speed, tournament, write_bot, write_files

EXAMPLES = ROOT / "examples"
COUNTING = """
    if asked["game"] != game:
        game, count = asked["game"], 0
    count += 1
    print(json.dumps(moves[count % len(moves)]), flush=True)
"""


def write_program(folder, answer=COUNTING):
    source = (
        "import json, os, sys, time\ngame = None\nfor line in sys.stdin:\n"
        f"    asked = json.loads(line)\n    moves = asked['view']['moves']\n    {answer.strip()}\n"
    )
    command = json.dumps([sys.executable, "-I", "-S", "program.py"])
    return write_files(folder, {"bot.toml": f"command = {command}", "program.py": source})


def games_of(player):
    row = tournament(player, "hard", "--reflexes", "hard", "--games", 200, "--seed", 1)["pairings"][0]
    return row["pair_scores"], row["a_forfeits"]


@pytest.mark.parametrize(("example", "needed"), [("javascript_bot", "node"), ("c_bot", "cc")])
def test_one_strategy_gives_the_same_games_in_any_language(example, needed):
    if not shutil.which(needed):
        pytest.skip(f"{needed} is not installed")
    assert games_of(EXAMPLES / example) == games_of(EXAMPLES / "my_bot.py")
    assert not (EXAMPLES / "c_bot/bot").exists()


def test_a_program_with_notes_plays_as_the_same_python_bot_does_on_every_path():
    write_program("program")
    write_bot(Path("bot.py"), "self.n += 1; return view.moves[self.n % len(view.moves)]", init="self.n = 0")

    def interleaved(opponent):
        env = gymnasium.make_vec("Speed-v0", num_envs=3, opponent=opponent)
        env.reset(seed=1)
        return [env.step(env.action_masks().argmax(axis=1))[0].tolist() for _ in range(25)]

    def live(opponent):
        match = LiveMatch([load_hosted(opponent), load("easy")], "quick", seed=1, patience_s=None)
        match.advance_to(20_000)
        match.close()
        return match.failure, match.table

    def evaluated(player):
        return evaluate(player, reflexes="hard", games=40, seed=1).interval

    for path in (games_of, evaluated, interleaved, live):
        assert path("program") == path("bot.py"), path.__name__
    assert speed("check", "program", "--games", 20).status == 0


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("print('Thinking...', flush=True)", "its answer 'Thinking...' is not JSON. Only answers go"),
        ("print(' ' * 5_000, 'null', flush=True)", "is too long: the limit is 1,000 bytes"),
        ("print([0, 2], flush=True)", "must be null or [slot, pile]"),
        ("print(moves[0])", "end each answer with a newline, and flush it"),
        ("print(moves[0], end='', flush=True)", "end each answer with a newline, and flush it"),
        ("os.write(1, b'null\\nnull\\n')", "without being asked"),
        ("1 / 0", "ZeroDivisionError"),
    ],
)
def test_a_bad_answer_gets_a_message_that_says_so(answer, words, monkeypatch):
    monkeypatch.setattr(program_host, "SILENCE_S", 0.05)
    ran = speed("check", write_program("program", answer))
    assert (ran.status, words in ran.out) == (1, True), ran.out


@pytest.mark.parametrize(
    ("failure", "reason", "timeout_s"),
    [("sys.exit('oops')", "exited with status 1", 60), ("time.sleep(600)", "move timeout", 0.5)],
)
def test_a_program_that_fails_forfeits_that_game_alone(failure, reason, timeout_s):
    answer = f"if asked['game'] and asked['seed'] % 16 == 1: {failure}"
    answer += f"\n    print('seen', file=sys.stderr){COUNTING}"
    command = ("hard", "--games", 20, "--seed", 1, "--move-timeout", timeout_s, "--out", "out")
    results = tournament(write_program("program", answer), *command)
    assert 0 < len(results["failures"]) == by_name(results)["program"]["forfeits"] < 4
    assert all(reason in failure["reason"] for failure in results["failures"])
    assert "seen" in Path("out/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("toml", "words"),
    [
        ('command = ["no-such-program"]', "'no-such-program' is neither installed nor in its folder"),
        pytest.param('command = ["./bot.toml"]', "is not executable", marks=posix_only("it has no such bit")),
        (f'build = {json.dumps([sys.executable, "-c", "exit(3)"])}\ncommand = "./bot"', "the build failed"),
        ("command = node bot.js", "not TOML"),
        ('comand = ["node"]', "did you mean 'command'"),
        (r'command = "node src\bot.js"', "for a control character"),
        (r'command = ["node", "src\test.js"]', "for a control character"),
        (r'command = ["node", "src\main.js"]', "with / in paths"),
        ("command = []", "must be a list of words"),
    ],
)
def test_a_folder_that_cannot_start_says_why(toml, words):
    with pytest.raises(InputError, match=words):
        load(write_files("program", {"bot.toml": toml}))


@posix_only("it runs shell scripts")
def test_a_program_plays_as_students_hand_it_in():
    entries = {
        "plain": ("['./run']", "run", f"#!/bin/sh\n{SHELL_BOT}"),
        "from-notepad": ("['./run']", "run", f"\ufeff#!/bin/sh\n{SHELL_BOT}".replace("\n", "\r\n")),
        "no-first-line": (r"['.\run.sh']", "run.sh", SHELL_BOT.replace("\n", "\r\n")),
        "backslash": (r"'sh .bin\run.sh'", ".bin/run.sh", SHELL_BOT),
        "banner": ("'sh run.sh'", "run.sh", f"echo; echo '> start'; sleep 0.02; echo '[1]'\n{SHELL_BOT}"),
    }
    for name, (command, file, script) in entries.items():
        write_files(f"class/{name}", {"bot.toml": f"command = {command}", file: script})
    results = tournament("--class", "class", "hard", "--gauntlet", "--games", 2, "--move-timeout", 60)
    assert (results["failures"], [row["games"] for row in results["pairings"]]) == ([], [2] * len(entries))


@pytest.mark.parametrize(
    "start",
    [
        "time.sleep(0.3)",
        pytest.param(
            "__import__('select').select([0], [], [], 0.3)[0] and exit()",
            marks=posix_only("it selects on a pipe"),
        ),
    ],
    ids=["slow", "slow, and gone when its input ends"],
)
def test_a_program_that_is_slow_to_start_is_not_taken_for_a_faulty_one(start, monkeypatch):
    monkeypatch.setattr(program_host, "SILENCE_S", 0.15)
    write_program("program", f"game is None and {start}{COUNTING}")
    assert evaluate("program", games=2).games == 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_bot_toml_from_notepad_is_read(encoding):
    Path("bot.toml").write_text("command = 'node \"my bot.js\"'\n", encoding, newline="\r\n")
    assert read_bot_toml(Path("bot.toml")) == Program(("node", "my bot.js"))


_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 6) | st.floats() | st.text(), st.lists, max_leaves=4
)


@settings(suppress_health_check=list(HealthCheck))
@given(st.dictionaries(st.sampled_from(["command", "build", "bot", "name"]), _VALUES))
def test_any_bot_toml_is_a_program_or_refused_by_name(content):
    Path("bot.toml").write_text("\n".join(f"{key} = {json.dumps(value)}" for key, value in content.items()))
    try:
        outcome = all(isinstance(word, str) for word in read_bot_toml(Path("bot.toml")).command)
    except InputError as error:
        outcome = "bot.toml" in str(error)
    assert outcome


@given(_VALUES | st.lists(st.integers(-1, 5), min_size=2, max_size=2), st.sampled_from(["\n", "\r\n", " \n"]))
def test_an_answer_is_the_move_that_it_spells_or_a_failure(value, ending):
    moves = {"null": 0} | {
        f"[{slot}, {pile}]": Move(slot, pile).action for slot in range(5) for pile in range(2)
    }
    try:
        action = program_host._action_in((json.dumps(value) + ending).encode())
    except BotError:
        action = None
    assert action == moves.get(json.dumps(value))
