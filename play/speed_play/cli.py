"""The `speed` command. It only dispatches: a subcommand's module is imported when it is called."""

import argparse
import contextlib
import errno
import functools
import importlib
import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import IO, Any

# Each module has `add_arguments(parser)` and `run(args) -> int`.
COMMANDS = {
    "play": ("speed_play.commands.play", "open the game (what bare `speed` does)"),
    "page": ("speed_play.commands.page", "write the game as one web page that plays anywhere"),
    "serve": ("speed_play.commands.serve", "serve the page, for games against friends and any bot"),
    "watch": ("speed_play.commands.watch", "watch two players' match, in a window or as text"),
    "replay": (
        "speed_play.commands.replay",
        "show a saved game in the viewer, as text, as a GIF or as a web page",
    ),
    "stats": ("speed_play.commands.stats", "show your results and reaction times"),
    "tournament": (
        "speed_agents.commands.tournament",
        "play a round robin or a gauntlet and rate the players",
    ),
    "compare": ("speed_agents.commands.compare", "play until it is clear whether a new bot beats an old one"),
    "handicap": ("speed_agents.commands.handicap", "find the reaction time at which A breaks even with B"),
    "benchmark": (
        "speed_agents.commands.benchmark",
        "score players on the tasks, beside the baselines",
    ),
    "check": ("speed_agents.commands.check", "check that a bot loads, plays legally and is fast enough"),
    "train": ("speed_train.commands.train", "train a policy"),
    "sweep": ("speed_train.commands.sweep", "measure win rate against reaction time and lag"),
    "exploit": ("speed_train.commands.exploit", "train a best response to a player"),
    "export": ("speed_train.commands.export", "turn a Stable-Baselines3 or torch model into a policy file"),
}


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv) or ["play"]
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows gives a file or a pipe its code page, which has no suit signs.
            is_chosen = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding=stream.encoding if is_chosen else "utf-8", errors="replace")
    with (
        contextlib.redirect_stdout(sys.stdout and _Unbreakable(sys.stdout)),
        contextlib.redirect_stderr(sys.stderr and _Unbreakable(sys.stderr)),
        warnings.catch_warnings(),
    ):
        warnings.showwarning = functools.partial(_show_warning, set())
        try:
            return _run(_choose_command(arguments[0]), arguments[1:])
        except KeyboardInterrupt:
            print(f"speed {arguments[0]}: interrupted", file=sys.stderr)
            return 130
        except SystemExit:  # After --help, whose reader may have left too.
            print(end="", flush=True)
            raise


class _Unbreakable:
    """A stream whose reader (`| head`) may leave. The command goes on unheard, to its true exit status."""

    def __init__(self, stream: IO[Any]) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @property
    def buffer(self) -> "_Unbreakable":
        return _Unbreakable(self.__getattr__("buffer"))

    def write(self, data: str | bytes) -> int:
        self._attempt("write", data)
        return len(data)

    def flush(self) -> None:
        self._attempt("flush")

    def close(self) -> None:
        self._attempt("close")

    def _attempt(self, method: str, *arguments: str | bytes) -> None:
        try:
            getattr(self._stream, method)(*arguments)
        except OSError as error:
            if not isinstance(error, BrokenPipeError) and error.errno != errno.EINVAL:  # As Windows has it.
                raise
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())


def _show_warning(warned: set[str], message: Warning | str, *_: object) -> None:
    if (line := f"Warning: {message}") not in warned:
        warned.add(line)
        print(line, file=sys.stderr)


def _choose_command(first: str) -> str:
    parser = argparse.ArgumentParser(
        prog="speed",
        description="Speed, the real-time card game: play it, train agents on it, run tournaments.",
        epilog="`speed COMMAND --help` lists a command's options.",
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, (_, summary) in COMMANDS.items():
        commands.add_parser(name, help=summary)
    chosen = parser.parse_args([first])
    if chosen.version:
        from importlib.metadata import version

        print(f"speed {version('speed-card-game')}")
        parser.exit()
    return str(chosen.command or "play")


def parse_command(parser: argparse.ArgumentParser, arguments: Sequence[str]) -> argparse.Namespace:
    """Players may stand between options. The plain parser goes first, since the other loses a `--`."""
    args, left_over = parser.parse_known_args(arguments)
    return parser.parse_intermixed_args(arguments) if left_over else args


def _run(name: str, arguments: list[str]) -> int:
    from speed_env.errors import InputError
    from speed_env.user_text import printable

    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    module_name, summary = COMMANDS[name]
    try:
        command = importlib.import_module(module_name)
        parser = argparse.ArgumentParser(prog=f"speed {name}", description=summary[0].upper() + summary[1:])
        command.add_arguments(parser)
        status: int = command.run(parse_command(parser, arguments))
        sys.stdout.flush()
    except (InputError, OSError) as error:
        file = str(getattr(error, "filename", None) or "")
        cause = str(error).replace(repr(file), f"'{printable(file)}'")  # Without doubled backslashes.
        may_be_open = isinstance(error, PermissionError) and os.path.isfile(file)
        cure = ". Close it if another program has it open" if may_be_open else ""
        print(f"speed {name}: {cause}{cure}", file=sys.stderr)
        return 2
    return status
