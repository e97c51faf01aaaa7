"""Models of any make as policy files."""

from pathlib import Path

from speed_agents.policies.spelling import POLICY_SUFFIXES
from speed_env.errors import InputError


def policy_path(text: str | Path) -> Path:
    path = Path(text).expanduser()
    if path.suffix.lower() not in ("", *POLICY_SUFFIXES) or not path.name or path.is_dir():
        raise InputError(f"a policy file's name ends in .npz or .onnx, and {path} does not")
    return path
