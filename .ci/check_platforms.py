"""Checks that each install line of docs/installing.md finds wheels on each platform and Python that it names.

Nothing is installed or run. pip's --platform reads markers such as `sys_platform` as on this computer, so
uv works out the versions, and pip confirms that each has a wheel that it would take.
"""

import argparse
import itertools
import os
import re
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from packaging.specifiers import SpecifierSet

ROOT = Path(__file__).resolve().parents[1]
PLATFORMS = {  # As uv names each, and then pip.
    "Windows": ("x86_64-pc-windows-msvc", ["win_amd64"]),
    "Apple silicon": ("aarch64-apple-darwin", ["macosx_14_0_arm64"]),
    "Intel Mac": ("x86_64-apple-darwin", ["macosx_14_0_x86_64"]),
    "Linux": (
        "x86_64-manylinux_2_28",
        [f"manylinux{tag}_x86_64" for tag in (1, 2010, 2014, *(f"_2_{minor}" for minor in range(5, 29)))],
    ),
}
PURE_SOURCE = "moviepy"
"""It has no wheel, and needs no compiler."""


def promises(pythons: list[str]) -> dict[tuple[str, str], list[str]]:
    """The extras for each platform and Python, from the page's table."""
    lines = (ROOT / "docs" / "installing.md").read_text("utf-8").splitlines()
    rows = [[cell.strip(' `"') for cell in line.split("|")[1:-1]] for line in lines if line.startswith("|")]
    heading = next(row for row in rows if set(PLATFORMS) <= set(row))
    targets = [dict(zip(heading, row, strict=True)) for row in rows if row[0].startswith(".")]
    promised: dict[tuple[str, str], list[str]] = {key: [] for key in itertools.product(PLATFORMS, pythons)}
    for target, (platform, python) in itertools.product(targets, promised):
        last = {"yes": pythons[-1], "no": None}.get(target[platform], target[platform].removeprefix("to "))
        if last and pythons.index(python) <= pythons.index(last):
            promised[platform, python].append(target[heading[0]])
    return promised


def run(*command: object) -> str:
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0", "UV_PYTHON_DOWNLOADS": "never"}
    words = [sys.executable, "-m", *map(str, command)]
    return subprocess.run(words, cwd=ROOT, env=environment, capture_output=True, text=True, check=True).stdout


def resolved(target: str, platform: str, python: str, is_pinned: bool = True) -> set[str]:
    extras = [f"--extra={name}" for name in re.findall(r"\w+", target)]
    pins = run(
        *("uv", "pip", "compile", "pyproject.toml", *extras, "--no-header", "--no-annotate"),
        *("--python-platform", PLATFORMS[platform][0], "--python-version", python),
        *("--only-binary=:all:", f"--no-binary={PURE_SOURCE}", *["--constraint=constraints.txt"] * is_pinned),
    )
    return {pin for pin in pins.split() if not pin.startswith(f"{PURE_SOURCE}==")}


def pip_options(platform: str, python: str) -> list[str]:
    tags = [f"--platform={tag}" for tag in PLATFORMS[platform][1]]
    return ["--no-deps", "--only-binary=:all:", f"--python-version={python}", *tags]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--platform", choices=PLATFORMS, action="append", help="default: all")
    parser.add_argument("--no-pip", action="store_true", help="spare the gigabytes that pip downloads")
    args = parser.parse_args()
    admitted = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["requires-python"]
    pythons = list(SpecifierSet(admitted).filter(f"3.{minor}" for minor in range(30)))
    failures = 0
    for (platform, python), targets in promises(pythons).items():
        if not targets or platform not in (args.platform or PLATFORMS):
            continue
        try:
            together = ",".join(targets)  # If they all resolve at once, so does each.
            pins = resolved(together, platform, python)
            resolved(together, platform, python, is_pinned=False)  # As from a wheel or the git URL.
            if not args.no_pip:
                with tempfile.TemporaryDirectory() as scratch:
                    run("pip", "download", "--dest", scratch, *pip_options(platform, python), *sorted(pins))
            print(f"{platform}, Python {python}: {len(pins)} wheels for {' '.join(targets)}", flush=True)
        except subprocess.CalledProcessError as error:
            failures += 1
            print(f"{platform}, Python {python}: FAILED\n{error.stderr}", flush=True)
    sys.exit(f"The platform check failed {failures} times." if failures else 0)


if __name__ == "__main__":
    main()
