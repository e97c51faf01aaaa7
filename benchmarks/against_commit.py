"""This checkout's rates over those of other commits or folders: python benchmarks/against_commit.py c2e3439

Each version runs in a process of its own, and they take turns on one core.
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
    "parallel env": envs.parallel_env,
    "Gymnasium env": lambda: envs.gymnasium_env("speed_agents:Speed-v0"),
    "evaluate, scripted": lambda: envs.evaluation("hard", 8_192),
    "evaluate, champion": lambda: envs.evaluation("champion", 2_048),
    "evaluate, a Bot": lambda: envs.evaluation(FirstMove, 512),
    "a replay's events": playback,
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


def start_version(version: str, stack: contextlib.ExitStack) -> subprocess.Popen[str]:
    folder = Path(version)
    if not folder.is_dir():
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        archive = subprocess.run(["git", "archive", version], cwd=ROOT, stdout=subprocess.PIPE, check=True)
        subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    path = os.pathsep.join(str(folder / part) for part in ("", "agents"))
    environment = {**os.environ, "PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return stack.enter_context(subprocess.Popen([sys.executable, __file__], env=environment, **pipes))


def rate(process: subprocess.Popen[str], name: str) -> float:
    print(name, file=process.stdin, flush=True)
    return float(process.stdout.readline())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("versions", nargs="*", metavar="COMMIT_OR_FOLDER")
    parser.add_argument("--turns", type=int, default=41)
    parser.add_argument("--only", default="", help="the works whose names hold this text")
    args = parser.parse_args()
    if not args.versions:
        return serve()
    print(machine())
    with contextlib.ExitStack() as stack:
        processes = [start_version(version, stack) for version in (str(ROOT), *args.versions)]
        for name in (name for name in WORKS if args.only in name):
            turns = [[rate(process, name) for process in processes] for _ in range(1 + args.turns)][1:]
            line = f"{name:<25} here {envs.shown(statistics.median(turn[0] for turn in turns)):>10}"
            for place, version in enumerate(args.versions, 1):
                low, middle, high = statistics.quantiles([turn[0] / turn[place] for turn in turns], n=4)
                line += f"   {middle:.2f}× {version} (quartiles {low:.2f}–{high:.2f})"
            print(line, flush=True)
    return None


if __name__ == "__main__":
    main()
