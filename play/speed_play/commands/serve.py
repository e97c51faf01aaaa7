"""`speed serve`: the game in a browser."""

import argparse
import asyncio
import contextlib
import gc
import io
import signal
import socket
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from speed_agents.commands.options import ExtendPlayers, add_house_rules_argument, count, house_rules_in
from speed_env.errors import InputError, whole_number
from speed_env.support.background import BackgroundThread
from speed_env.support.extras import require_extra, require_pygame
from speed_env.user_text import printable

DEFAULT_PORT = 8052


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "players",
        nargs="*",
        action=ExtendPlayers,
        metavar="PLAYER",
        help="more opponents for the menu, such as champion@600ms, runs/a/best.npz or my_bot.py",
    )
    parser.add_argument("--lan", action="store_true", help="let phones and computers on your network in")
    parser.add_argument(
        "--port", type=count, default=DEFAULT_PORT, help="0 is any that is free; default: %(default)s"
    )
    parser.add_argument(
        "--out", metavar="FOLDER", help="keep each game there, as a replay and a row of games.csv"
    )
    add_house_rules_argument(parser)


def run(args: argparse.Namespace) -> int:
    require_extra("web")
    require_pygame()
    from speed_play.page.menu import menu_with, rule_sets_with
    from speed_play.web import network
    from speed_play.web.games_folder import GamesFolder
    from speed_play.web.limits import Limits

    limits, folder = Limits(), None if args.out is None else Path(args.out).expanduser()
    rule_sets = rule_sets_with(house_rules_in(args.house_rules or ()))
    addresses = network.lan_addresses() if args.lan else []
    if args.lan and not addresses:
        raise InputError("this computer is on no network: join one, or leave out --lan")
    with network.listen(whole_number("--port", args.port, 0, 65_535), args.lan) as listener:
        menu = menu_with(args.players, rule_sets)
        with (
            _terminal() as say,
            contextlib.closing(GamesFolder(folder, say, limits.unsaved_games)) as games_folder,
        ):

            async def serve() -> None:
                from speed_play.web.server import Server

                server = Server(menu, games_folder, limits, addresses, rule_sets)
                async with server.running(listener):
                    await server.engine
                    await _collect_garbage_seldom()

            with _stopped_by_a_signal():
                print(_welcome(listener, addresses, folder), flush=True)
                asyncio.run(serve())
    kept = f" Games kept in {printable(str(folder))}: {games_folder.kept:,}." if folder else ""
    print(f"Stopped.{kept}")
    return 0


async def _collect_garbage_seldom() -> None:
    """For ever. Left to itself, Python would stop a full server for 10 to 30 ms every second or two."""
    gc.freeze()  # Numba's objects are most of all there are.
    gc.disable()
    try:
        while True:
            await asyncio.sleep(30)
            gc.collect()
    finally:
        gc.enable()


def _welcome(listener: socket.socket, lan_addresses: Sequence[str], folder: Path | None) -> str:
    import segno

    first, *others = (
        f"http://{each}:{listener.getsockname()[1]}/" for each in lan_addresses or ["127.0.0.1"]
    )
    lines = [f"Speed is at {first}"]
    if lan_addresses:
        segno.make_qr(first).terminal(code := io.StringIO())
        lines += [
            code.getvalue().rstrip("\n"),
            *(f"On another of this computer's networks: {each}" for each in others),
        ]
        lines.append(
            "Anyone on your network can play. If a phone cannot connect, let Python through the firewall."
        )
    else:
        lines.append("Only this computer can open it. Add --lan for phones and friends on your network.")
    if folder is not None:
        lines.append(f"Games are kept in {printable(str(folder))}.")
    return "\n".join([*lines, "Ctrl-C stops it."])


@contextlib.contextmanager
def _terminal() -> Iterator[Callable[[str], None]]:
    """Prints on a thread, so that a pipe which nobody reads holds up no game."""
    with contextlib.closing(BackgroundThread()) as thread:

        def say(text: str) -> None:
            thread.submit(lambda: print(text, flush=True))

        try:
            yield say
        finally:
            thread.submit(lambda: None).result()


@contextlib.contextmanager
def _stopped_by_a_signal() -> Iterator[None]:
    """Ctrl-C, a `kill` and a closed terminal all end it in good order."""
    others = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
    others = [each for each in others if signal.getsignal(each) == signal.SIG_DFL]  # Not under nohup.

    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:  # As in a script's background job.
        signal.signal(signal.SIGINT, signal.default_int_handler)
    for each in others:
        signal.signal(each, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        with contextlib.suppress(KeyboardInterrupt):
            yield
    finally:
        for each in others:
            signal.signal(each, signal.SIG_DFL)
