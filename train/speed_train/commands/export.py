"""`speed export MODEL`: a Stable-Baselines3 zip, or a model that a Python file makes, as a policy file."""

import argparse
from pathlib import Path
from typing import Any

from speed_agents.players import load
from speed_agents.policies.bot_modules import describe_error, run_file
from speed_agents.policies.sb3_model import is_model
from speed_agents.policies.spelling import Spelling
from speed_env.encodings import ENCODINGS
from speed_env.errors import InputError, unknown
from speed_env.reflexes import Reflexes
from speed_env.support.extras import require_extra
from speed_env.support.shell import speed_command
from speed_train.exporting import policy_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model",
        metavar="MODEL",
        help="a Stable-Baselines3 zip, or mine.py:NAME for a model or torch module that your file makes",
    )
    parser.add_argument("--out", metavar="FILE", help="default: the model's name with .npz, or else .onnx")
    parser.add_argument(
        "--reflexes", help="those it was trained with (needed unless the model has them on record)"
    )
    parser.add_argument("--encoding", choices=ENCODINGS, help="what a torch module takes")
    parser.add_argument("--overwrite", action="store_true", help="replace the file if it exists")


def run(args: argparse.Namespace) -> int:
    spelling = Spelling.parse(args.model)
    if spelling.reflexes:
        raise InputError("give the model's reflexes with --reflexes")
    source = spelling.existing_file()
    out = source.with_suffix("") if args.out is None else policy_path(args.out)
    if out.exists() and out.samefile(source):
        raise InputError(f"{out} is the model itself: choose another --out")
    reflexes = None if args.reflexes is None else Reflexes.parse(args.reflexes)
    require_extra("train")
    from speed_train.exporting.sources import export_source

    model = _model_in(source, spelling.class_name or "model") if spelling.suffix == ".py" else source
    out = export_source(model, out, reflexes, args.overwrite, encoding=args.encoding)
    print(f"Wrote {out}, which chooses as the model does. Its reflexes are {load(out).reflexes}.")
    print(f"Play against it: {speed_command('play', '--opponent', out)}")
    return 0


def _model_in(path: Path, name: str) -> Any:
    """The file is run. What it names may also be a function that makes the model."""
    from torch import nn

    names = vars(run_file(path.resolve(), "speed_exported_model"))
    if name not in names:
        raise unknown(f"name in {path}:", name, [key for key in names if not key.startswith("_")])
    found = names[name]
    if isinstance(found, type):
        raise InputError(
            f"{name} is a class, which has no trained weights: name a model, or a function that loads one"
        )
    try:
        return (
            found() if callable(found) and not isinstance(found, nn.Module) and not is_model(found) else found
        )
    except Exception as error:
        raise InputError(f"{name}() failed: {describe_error(error, path.resolve())}") from error
