"""`speed serve`: the game in a browser."""

import argparse
import asyncio
import contextlib
import gc
import io
import signal
import threading
from collections.abc import Callable, Coroutine, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from speed_agents.commands.options import ExtendPlayers, add_house_rules_argument, count, house_rules_in
from speed_env.errors import InputError, whole_number
from speed_env.support.background import BackgroundThread
from speed_env.support.extras import require_extra, require_pygame
from speed_env.user_text import printable

if TYPE_CHECKING:
    from speed_play.web.access import Access

DEFAULT_PORT = 8052


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "players",
        nargs="*",
        action=ExtendPlayers,
        metavar="PLAYER",
        help="more opponents for the menu, such as champion@600ms, runs/a/best.npz or my_bot.py",
    )
    reach = parser.add_mutually_exclusive_group()
    reach.add_argument("--lan", action="store_true", help="let phones and computers on your network in")
    reach.add_argument(
        "--url",
        metavar="https://HOST",
        help="for distant friends: the address of your reverse proxy or tunnel",
    )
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
    from speed_play.page.menu import menu_with, named_on, rule_sets_with
    from speed_play.web import network
    from speed_play.web.access import Access, public_origin
    from speed_play.web.games_folder import GamesFolder
    from speed_play.web.limits import Limits, within_open_files
    from speed_play.web.server import Server

    limits, folder = within_open_files(Limits()), None if args.out is None else Path(args.out).expanduser()
    rule_sets = rule_sets_with(house_rules_in(args.house_rules or ()))
    origin = "" if args.url is None else public_origin(args.url)
    addresses = network.lan_addresses() if args.lan else []
    if args.lan and not addresses:
        raise InputError("this computer is on no network: join one, or leave out --lan")
    with network.listen(whole_number("--port", args.port, 0, 65_535), args.lan) as listener:
        port, menu = listener.getsockname()[1], menu_with(args.players, rule_sets)
        access = Access(port, addresses, origin)

        async def serve(stopping: threading.Event) -> None:
            server = Server(menu, games_folder, limits, access, say, rule_sets)
            async with server.running(listener):
                await _until(stopping, _collect_garbage_seldom(server.engine))

        with _terminal() as say:
            games_folder = GamesFolder(folder, say, limits.unsaved_games)
            news = [*named_on(menu), *games_folder.opening_news]
            if limits.connections < Limits.connections:
                news.append(
                    f"The limit on open files (ulimit -n) leaves room for {limits.connections} connections."
                )
            with _stopping_on_a_signal(say) as stopping:
                try:
                    print(_welcome(access, port, folder, news), flush=True)
                    asyncio.run(serve(stopping))
                finally:
                    is_all_saved = games_folder.close()
    kept = f" Games kept in {printable(str(folder))}: {len(games_folder.kept):,}." if folder else ""
    print(f"Stopped.{kept}{'' if is_all_saved else ' Not all could be saved there: see above.'}")
    return 0 if is_all_saved else 1


async def _until(stopping: threading.Event, work: Coroutine[None, None, None]) -> None:
    task = asyncio.create_task(work)
    while not (stopping.is_set() or task.done()):
        await asyncio.sleep(0.1)
    if not task.cancel():
        task.result()


async def _collect_garbage_seldom(engine: asyncio.Future[None]) -> None:
    """For ever. Left to itself, Python would stop a full server for 10 to 30 ms every second or two."""
    await asyncio.shield(engine)
    gc.freeze()  # Numba's objects are most of all there are.
    gc.disable()
    try:
        while True:
            await asyncio.sleep(30)
            gc.collect()
    finally:
        gc.enable()


def _welcome(access: "Access", port: int, folder: Path | None, news: list[str]) -> str:
    import segno

    first, *others = access.links
    lines = [f"Speed is at {first}"]
    if access.origin:
        lines += [
            f"Have your proxy or tunnel pass {access.origin} on to http://127.0.0.1:{port}.",
            "Anyone with that link can play. It is new at each start.",
        ]
    elif access.is_on_lan:
        segno.make_qr(first).terminal(code := io.StringIO())
        lines += [
            code.getvalue().rstrip("\n"),
            *(f"On another of this computer's networks: {each}" for each in others),
            "Anyone on your network can play. If a phone cannot connect, let Python through the firewall.",
        ]
    else:
        lines.append("Only this computer can open it. Add --lan for phones and friends on your network.")
    if folder is not None:
        lines.append(f"Games are kept in {printable(str(folder))}.")
    return "\n".join([*lines, *news, "Ctrl-C stops it."])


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
def _stopping_on_a_signal(say: Callable[[str], None]) -> Iterator[threading.Event]:
    """Ctrl-C, a `kill` and a closed terminal all end it in good order, however often they come."""
    stopping = threading.Event()

    def stop(*_: object) -> None:
        if stopping.is_set():
            say("Stopping as soon as every game is saved.")
        else:
            stopping.set()

    others = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
    # One that is ignored, as under nohup, stays ignored.
    heeded = [
        signal.SIGINT,
        *(each for each in others if signal.getsignal(each) == signal.SIG_DFL),
    ]
    before = {each: signal.signal(each, stop) for each in heeded}
    try:
        yield stopping
    finally:
        for each, handler in before.items():  # A late one must not make a good end look like a failure.
            signal.signal(each, signal.SIG_IGN if stopping.is_set() else handler)
