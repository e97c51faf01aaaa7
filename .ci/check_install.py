"""Installs Speed into a clean venv and uses it from a folder that has its own train.py and agents/."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import tomllib
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

FIRST_STEPS = """
import gymnasium
env = gymnasium.make("speed_agents:Speed-v0", opponent="hard")
env.reset(seed=1)
print(env.step(0)[0].tolist())
"""
PICTURE = """
import importlib.util, speed_env
assert "site-packages" in speed_env.__file__ and importlib.util.find_spec("torch") is None
env = speed_env.parallel_env("quick", render_mode="rgb_array")
env.reset(seed=1)
assert env.render().std() > 10
"""
SHIPPED_PLAYERS = """
import speed_agents
from speed_agents.policies.spelling import shipped
for name in shipped():
    speed_agents.evaluate(name, games=2)
    print(name)
"""
EXPORT = """
import speed_agents, speed_train
from torch import nn
module = nn.Sequential(nn.LayerNorm(108), nn.Linear(108, 5))
speed_agents.evaluate(speed_train.export(module, "mine.onnx", encoding="relative", reflexes="hard"), games=2)
"""
SUBPROCESSES = """
import functools, gymnasium, numpy
from stable_baselines3.common.vec_env import SubprocVecEnv
if __name__ == "__main__":
    for method in ("fork", "spawn"):
        envs = SubprocVecEnv([functools.partial(gymnasium.make, "speed_agents:Speed-v0")] * 2, method)
        envs.reset()
        assert envs.step(numpy.zeros(2, int))[0].shape == (2, 139)
        envs.close()
"""


class User:
    def __init__(self, scratch: Path, python: str) -> None:
        self.folder, self.programs = scratch / "project", scratch / "venv" / "bin"
        (self.folder / "agents").mkdir(parents=True)
        for own in ("train.py", "play.py", "agents/__init__.py"):
            (self.folder / own).write_text("raise SystemExit('Speed imported a file of the user')\n")
        self.environment = {
            **os.environ,
            "SPEED_DATA_DIR": str(scratch / "data"),
            "PYTHONPATH": str(self.folder),
        }
        subprocess.run([python, "-m", "venv", scratch / "venv"], check=True)

    def start(self, program: str, *arguments: object) -> subprocess.Popen[str]:
        command = [self.programs / program, *map(str, arguments)]
        pipe = subprocess.PIPE
        return subprocess.Popen(
            command, cwd=self.folder, env=self.environment, text=True, stdout=pipe, stderr=pipe
        )

    def run(self, program: str, *arguments: object, status: int = 0) -> str:
        print("$", program, *(str(argument).strip().splitlines()[0] for argument in arguments), flush=True)
        return output_of(self.start(program, *arguments), status)


def output_of(process: subprocess.Popen[str], status: int = 0) -> str:
    output, errors = process.communicate()
    require(process.returncode == status, f"exit status {process.returncode}:\n{output}\n{errors}")
    return errors if status else output


def require(condition: object, complaint: str) -> None:
    if not condition:
        sys.exit(f"The install check failed: {complaint}")


def lowest_versions() -> str:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    ranges = [*project["dependencies"], *project["optional-dependencies"]["train"]]
    return "\n".join(re.sub(r">=([^,;]+)[^;]*", r"==\1", requirement) for requirement in ranges)


def check_playing(user: User) -> None:
    compiling = [user.start("python", "-c", FIRST_STEPS) for _ in range(8)]
    outputs = {output_of(process) for process in compiling} | {user.run("python", "-c", FIRST_STEPS)}
    require(len(outputs) == 1, "eight processes that compiled at once disagree, or left a bad cache")
    user.run("python", "-c", PICTURE)
    require(
        " wins, " in user.run("speed", "watch", "champion", "hard", "--text", "--save", "game.json"),
        "no winner",
    )
    require(" wins, " in user.run("speed", "replay", "game.json", "--text"), "no winner in the replay")
    user.run("speed", "replay", "game.json", "--html")
    page = (user.folder / "game.html").read_text("utf-8")
    require(
        "data:image/webp" in page and "data-game=" in page, "the replay's page lacks its cards or its game"
    )
    user.run("speed", "page", "champion@600ms")
    require(10**6 < (user.folder / "speed.html").stat().st_size < 1.5e6, "the page has the wrong size")
    require("[web]" in user.run("speed", "serve", "--port", 0, status=2), "the web extra is not named")
    champions = {file.stem for file in (ROOT / "agents" / "speed_agents" / "policies").glob("*.npz")}
    played = set(user.run("python", "-c", SHIPPED_PLAYERS).split())
    require(played >= {"easy", "hard", "search", *champions}, f"only {played} are shipped")
    (user.folder / "agents" / "mine.py").write_text((ROOT / "examples" / "my_bot.py").read_text())
    (user.folder / "class").mkdir()
    (user.folder / "class" / "ann.py").write_text((ROOT / "examples" / "my_bot.py").read_text())
    players = ("champion", "agents/mine.py:MyBot", "--class", "class")
    players += () if sys.platform == "linux" else ("--trusted",)
    results = json.loads(
        user.run("speed", "tournament", *players, "--games", 200, "--json", "--out", "results")
    )
    require([pairing["games"] for pairing in results["pairings"]] == [200] * 3, "games are missing")
    require("champion-2" in user.run("speed", "benchmark", "champion-2", "--games", 20), "no benchmark")
    sample = ROOT / "tests" / "samples" / "policy-v1.onnx"
    require("[onnx]" in user.run("speed", "benchmark", sample, status=2), "the ONNX extra is not named")
    require("[train]" in user.run("speed", "train", status=2), "speed train does not name the extra")


def check_serving(user: User) -> None:
    print("$ speed serve --port 0", flush=True)
    with user.start("speed", "serve", "--port", 0) as server:
        try:
            assert server.stdout
            link = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())
            browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            if link:
                with browser.open(link[0], timeout=120) as answer:
                    require(b"Invite a friend" in answer.read(), "the server's page is not whole")
        finally:
            server.terminate()
        output_of(server)
    require(link, "the first line of speed serve has no link")


def check_training(user: User) -> None:
    user.run("speed", "train", "--steps", 100_000, "--out", "runs/a")
    require(" wins, " in user.run("speed", "watch", "runs/a/best.npz", "hard", "--text"), "no winner")
    user.run("python", "-c", EXPORT)
    (user.folder / "subprocesses.py").write_text(SUBPROCESSES)
    user.run("python", "subprocesses.py")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--git", action="store_true", help="install the last commit by its URL, not a wheel")
    parser.add_argument("--python", default=sys.executable, help="the interpreter to make the venv with")
    parser.add_argument(
        "--lowest", action="store_true", help="take the lowest versions that pyproject.toml admits"
    )
    parser.add_argument("--no-train", action="store_true", help="leave out the [train] extra")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        user, constraints = User(scratch, args.python), scratch / "constraints.txt"
        constraints.write_text(lowest_versions() if args.lowest else (ROOT / "constraints.txt").read_text())
        source = f"git+{ROOT.as_uri()}".replace("///", "//localhost/")  # Older pips insist on a host.
        if not args.git:
            user.run("pip", "wheel", "--no-deps", "--wheel-dir", scratch, ROOT)
            source = next(scratch.glob("*.whl")).as_uri()
        user.run("pip", "install", "--constraint", constraints, f"speed-card-game @ {source}")
        check_playing(user)
        user.run("pip", "install", "--constraint", constraints, f"speed-card-game[web] @ {source}")
        check_serving(user)
        if not args.no_train:
            user.run("pip", "install", "--constraint", constraints, f"speed-card-game[train] @ {source}")
            check_training(user)
    print("The install check passed.")


if __name__ == "__main__":
    main()
