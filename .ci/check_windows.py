"""Runs the tests and a match in the window on Windows CPython, under wine.

It needs micromamba and Debian's wine, wine64, binutils-mingw-w64-x86-64, xvfb and xdotool.
Other arguments go to pytest.
"""

import argparse
import contextlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import check_platforms

ROOT = Path(__file__).resolve().parents[1]
PYTHON = "3.11"
TIMEOUT = "--timeout=900"  # Under wine, compiling the engine and starting a process are slow.
EVERY_TEST = (TIMEOUT, "-m", "long or not long")
INSTALLERS = ("pip", "hatchling", "editables", "trove-classifiers")
# The clock of Windows moves in steps of 1/64 s. Wine's is finer, and Dask spins until it reads a time twice.
COARSE_CLOCK = """import functools, time
time.time = functools.partial(lambda fine: int(64 * fine()) / 64, time.time)
"""
# Code in Rust, such as pydantic's, draws random bytes from a library that wine 8 lacks.
RANDOM_BYTES = "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"
LINKER = "x86_64-w64-mingw32-ld"
LEFT_OUT = {
    "tests/play/web/test_in_a_browser.py": "it needs a browser built for Windows",
    "tests/play/page/test_in_a_browser.py": "it needs a browser built for Windows",
    "tests/play/web/test_seats_in_a_browser.py": "it needs a browser built for Windows",
    "tests/play/window/test_real_window.py": "it starts Linux programs, so it is run from outside",
}


class Wine:
    def __init__(self, folder: Path) -> None:
        self.base, self.venv, self.is_set_up = folder / "python", folder / "venv", folder / "is-set-up"
        self.python = self.venv / "Scripts" / "python.exe"
        self.environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | {
            "WINEPREFIX": str(folder / "prefix"),
            "WINEDEBUG": "-all",
            # Microsoft's C library, which NumPy needs; no debugger after a crash, and no offer of downloads.
            "WINEDLLOVERRIDES": "ucrtbase=n,b;winedbg.exe=d;mscoree=d;mshtml=d",
            "WINEPATH": f"{on_windows(self.base)};{on_windows(self.base / 'Library' / 'bin')}",
            "KMP_AFFINITY": "disabled",  # Or torch calls a function that wine lacks.
        }

    def run(self, *command: object) -> int:
        """Through a pipe and with no input, since Python cannot start on wine's other streams."""
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(
            ["wine", *map(str, command)], cwd=ROOT, env=self.environment, **options
        ) as wine:
            while data := wine.stdout.read1():
                sys.stdout.buffer.write(data)
                sys.stdout.flush()
        return wine.returncode

    def require(self, *command: object) -> None:
        if self.run(*command):
            sys.exit(f"The Windows check could not be set up: {' '.join(map(str, command))} failed.")

    def set_up(self) -> None:
        """Anew whenever the dependencies have changed."""
        pins = sorted(check_platforms.resolved(".[train,web,cluster,dev]", "Windows", PYTHON))
        if self.is_set_up.exists() and self.is_set_up.read_text().split() == [*pins, ROOT.as_uri()]:
            return
        for folder in (self.base, self.venv):
            shutil.rmtree(folder, ignore_errors=True)
        conda = ["micromamba", "create", "--yes", "--quiet", "--platform=win-64", "--channel=conda-forge"]
        subprocess.run([*conda, "--prefix", self.base, f"python={PYTHON}"], check=True)
        (self.base / "lib").rename(self.base / "lib-of-linux")  # Windows would take it for Lib.
        (exports := self.base / "bcryptprimitives.def").write_text(RANDOM_BYTES)
        subprocess.run([LINKER, "--dll", "--entry=0", "-o", exports.with_suffix(".dll"), exports], check=True)
        self.require("winecfg", "-v", "win10")
        self.require(self.base / "python.exe", "-m", "venv", "--without-pip", on_windows(self.venv))
        site = self.venv / "Lib" / "site-packages"
        (site / "sitecustomize.py").write_text(COARSE_CLOCK)
        install = ["pip", "install", "--no-compile", "--target", site]
        check_platforms.run(*install, *check_platforms.pip_options("Windows", PYTHON), *pins, *INSTALLERS)
        check_platforms.run(
            *install, "--no-deps", "--constraint=constraints.txt", check_platforms.PURE_SOURCE
        )
        self.require(
            self.python, "-m", "pip", "install", "--no-index", "--no-deps", "--no-build-isolation", "-e."
        )
        self.is_set_up.write_text("\n".join([*pins, ROOT.as_uri()]))

    def stop(self) -> None:
        """Ends the processes of this prefix alone."""
        subprocess.run(["wineserver", "--kill"], env=self.environment, check=False)
        subprocess.run(["wineserver", "--wait"], env=self.environment, check=False)


def on_windows(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


@contextlib.contextmanager
def wine_in(folder: Path) -> Iterator[Wine]:
    folder.mkdir(parents=True, exist_ok=True)
    wine = Wine(folder.resolve())
    wine.environment.pop("DISPLAY", None)
    try:
        wine.set_up()
        yield wine
    finally:
        wine.stop()


def play_in_the_window(wine: Wine) -> int:
    """The test of the real window, with Linux's keys and clicks and Windows' game."""
    wine.stop()  # It has to start again, on the test's display.
    environment = (
        os.environ | wine.environment | {"SPEED_WINDOWS_PYTHON": str(wine.python), "SPEED_NO_SKIPS": "1"}
    )
    command = [sys.executable, "-m", "pytest", "-q", *EVERY_TEST, "tests/play/window/test_real_window.py"]
    return subprocess.run(command, cwd=ROOT, env=environment, check=False).returncode


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument(
        "--folder", type=Path, default=ROOT / ".venv" / "windows", help="keeps the set-up for the next run"
    )
    parser.add_argument("--only", choices=("tests", "window"))
    args, for_pytest = parser.parse_known_args()
    tools = ("micromamba", "wine", "wineserver", LINKER, "Xvfb", "xdotool")
    if missing := [name for name in tools if not shutil.which(name)]:
        sys.exit(f"The Windows check needs {', '.join(missing)}.")
    failed = []
    with wine_in(args.folder) as wine:
        if args.only != "window":
            for path, reason in LEFT_OUT.items():
                print(f"Left out: {path}: {reason}", flush=True)
            ignored = [f"--ignore={path}" for path in LEFT_OUT]
            if wine.run(wine.python, "-u", "-m", "pytest", *EVERY_TEST, *ignored, *for_pytest):
                failed.append("the tests")
        if args.only != "tests" and play_in_the_window(wine):
            failed.append("the match in the window")
    if failed:
        sys.exit(f"The Windows check failed: {' and '.join(failed)}.")
    print("The Windows check passed.")


if __name__ == "__main__":
    main()
