"""`speed export MODEL.zip`: a Stable-Baselines3 zip as a policy file."""

import argparse
import sys
from pathlib import Path

from speed_agents.policies.policy_file import save_policy
from speed_env.errors import InputError
from speed_env.reflexes import NAMED, Reflexes
from speed_env.support.shell import speed_command
from speed_train.extra import require_extra


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model", type=Path, metavar="ZIP", help="an MlpPolicy of PPO, MaskablePPO, A2C or DQN"
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help="default: the zip's name with .npz")
    parser.add_argument(
        "--reflexes", help="those it was trained with (default: as the zip says, or else hard)"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace the file if it exists")


def run(args: argparse.Namespace) -> int:
    if not args.model.is_file():
        raise InputError(f"there is no file {str(args.model)!r}")
    out = args.out or args.model.with_suffix(".npz")
    if out.suffix.lower() != ".npz":
        raise InputError(f"a policy file's name ends in .npz, and {out} does not")
    if out.exists() and (not args.overwrite or out.samefile(args.model)):
        raise InputError(f"{out} exists: replace it with --overwrite, or choose another --out")
    given = None if args.reflexes is None else Reflexes.parse(args.reflexes)
    require_extra()
    from speed_train.export.sb3_zip import read_model

    model = read_model(args.model)
    reflexes = given or model.reflexes or NAMED["hard"]
    out.parent.mkdir(parents=True, exist_ok=True)
    save_policy(out, model.network, reflexes)
    if given is None and model.reflexes is None:
        print(
            f"Warning: the zip does not tell its reflexes, so {reflexes} is a guess: see --reflexes",
            file=sys.stderr,
        )
    if model.had_vec_normalize:
        print(
            "Warning: this model was trained under VecNormalize, whose statistics are not in the zip. "
            "Unless norm_obs was off, the policy file will not play as the model did.",
            file=sys.stderr,
        )
    print(f"Wrote {out}: {model.network.encoding.name} encoding, reflexes {reflexes}")
    print(f"Play against it: {speed_command('play', '--opponent', out)}")
    return 0
