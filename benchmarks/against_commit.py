"""This checkout's rates over those of other commits or folders: python benchmarks/against_commit.py c2e3439

Each version runs in a process of its own, and they take turns on one core. With --commands it times whole
commands instead, on every core.
"""

import argparse
import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import envs
from timing import Work, machine

import speed_env
from speed_agents import Bot

ROOT = Path(__file__).resolve().parents[1]
TURN_S = 0.02


class FirstMove(Bot):
    def choose(self, view):
        return view.moves[0]


def playback() -> Work:
    env = envs.ReactionDelay(speed_env.parallel_env(), "hard")
    _, infos = env.reset(seed=1)
    while env.agents:
        infos = env.step({agent: envs.random_plays(infos[agent]["action_mask"]) for agent in env.agents})[4]
    replay = env.replay()

    def work() -> tuple[int, float]:
        start = time.perf_counter()
        return len(replay.timeline().events), time.perf_counter() - start

    return work


WORKS = {
    "BatchEnv, 1,024 games": lambda: envs.batch_env(1_024),
    "BatchEnv, 8,192 games": lambda: envs.batch_env(8_192, steps=600),
    "vector env, 1,024 games": lambda: envs.vector_env(1_024),
    "vector env, 8,192 games": lambda: envs.vector_env(8_192, steps=60),
    "vector env, relative": lambda: envs.vector_env(1_024, encoding="relative"),
    "parallel env": envs.parallel_env,
    "Gymnasium env": lambda: envs.gymnasium_env("speed_agents:Speed-v0"),
    "evaluate, scripted": lambda: envs.evaluation("hard", 8_192),
    "evaluate, champion": lambda: envs.evaluation("champion", 2_048),
    "evaluate, a Bot": lambda: envs.evaluation(FirstMove, 512),
    "a replay's events": playback,
}
_STOP = "; import os; os._exit(0)"  # The interpreter's slow exit comes after the first step.
FIRST_STEPS = {
    "the parallel env": "import speed_env as s; e = s.parallel_env(); e.reset(); "
    "e.step(dict.fromkeys(e.agents, 0))",
    "BatchEnv": "import speed_env; env = speed_env.BatchEnv(1); env.reset(); env.step([[0, 0]])",
    "the Gymnasium env": "import gymnasium as g; e = g.make('speed_agents:Speed-v0'); e.reset(); e.step(0)",
}
COMMANDS = {
    f"{name}'s first step, {when}": ["-c", code + _STOP]
    for name, code in FIRST_STEPS.items()
    for when in ("on a new install", "later")
} | {
    f"speed train {flags}": ["-m", "speed_play", "train", "--seed", "1", *flags.split()]
    for flags in ("--steps 2.5e6", "")
}


def serve() -> None:
    """Answer each work's name with its rate over one turn."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    made: dict[str, Work] = {}
    for line in sys.stdin:
        name, steps, spent = line.strip(), 0, 0.0
        work = made[name] = made.get(name) or WORKS[name]()
        while spent < TURN_S:
            more_steps, more_time = work()
            steps, spent = steps + more_steps, spent + more_time
        print(steps / spent, flush=True)


def environment_of(version: str, stack: contextlib.ExitStack) -> dict[str, str]:
    folder = Path(version).resolve()
    if not folder.is_dir():
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        archive = subprocess.run(["git", "archive", version], cwd=ROOT, stdout=subprocess.PIPE, check=True)
        subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    path = os.pathsep.join(str(folder / part) for part in ("", "agents", "train", "play"))
    return {**os.environ, "PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": ""}


def start_version(environment: dict[str, str]) -> subprocess.Popen[str]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen(
        [sys.executable, __file__], env=environment | {"OPENBLAS_NUM_THREADS": "1"}, **pipes
    )


def run(arguments: list[str], environment: dict[str, str], is_new: bool = False) -> tuple[float, str]:
    """The seconds that a command takes, and the first line that it prints."""
    with tempfile.TemporaryDirectory() as scratch:
        environment, start = (
            environment | ({"NUMBA_CACHE_DIR": scratch} if is_new else {}),
            time.perf_counter(),
        )
        done = subprocess.run(
            [sys.executable, *arguments],
            env=environment,
            cwd=scratch,
            check=True,
            capture_output=True,
            text=True,
        )
        return time.perf_counter() - start, done.stdout.partition("\n")[0]


def compare_commands(environments: dict[str, dict[str, str]], only: str, turns: int) -> None:
    for name, arguments in (each for each in COMMANDS.items() if only in each[0]):
        for environment in environments.values():  # To fill the caches.
            run([*arguments, "--steps", "1", "--games", "20"], environment)
        runs = [
            [run(arguments, each, "new install" in name) for each in environments.values()]
            for _ in range(turns)
        ]
        print(name)
        for version, own in zip(environments, zip(*runs, strict=True), strict=True):
            print(
                f"  {statistics.median(seconds for seconds, _ in own):6.1f} s  {version}  {own[0][1]}",
                flush=True,
            )


def rate(process: subprocess.Popen[str], name: str) -> float:
    print(name, file=process.stdin, flush=True)
    return float(process.stdout.readline())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("versions", nargs="*", metavar="COMMIT_OR_FOLDER")
    parser.add_argument("--turns", type=int, help="default: 41, or 3 of a command")
    parser.add_argument("--commands", action="store_true")
    parser.add_argument("--only", default="", help="the works whose names hold this text")
    args = parser.parse_args()
    if not args.versions:
        return serve()
    print(machine())
    with contextlib.ExitStack() as stack:
        environments = {version: environment_of(version, stack) for version in (str(ROOT), *args.versions)}
        if args.commands:
            return compare_commands(environments, args.only, args.turns or 3)
        processes = [stack.enter_context(start_version(each)) for each in environments.values()]
        for name in (name for name in WORKS if args.only in name):
            turns = [[rate(process, name) for process in processes] for _ in range(1 + (args.turns or 41))][
                1:
            ]
            line = f"{name:<25} here {envs.shown(statistics.median(turn[0] for turn in turns)):>10}"
            for place, version in enumerate(args.versions, 1):
                low, middle, high = statistics.quantiles([turn[0] / turn[place] for turn in turns], n=4)
                line += f"   {middle:.2f}× {version} (quartiles {low:.2f}–{high:.2f})"
            print(line, flush=True)
    return None


if __name__ == "__main__":
    main()
