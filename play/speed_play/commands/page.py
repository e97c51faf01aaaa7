"""`speed page`: the game as one HTML file."""

import argparse

from speed_agents.commands.options import ExtendPlayers
from speed_env.errors import InputError
from speed_env.support.extras import require_pygame
from speed_env.support.files import output_path, write_atomically
from speed_env.user_text import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "players",
        nargs="*",
        action=ExtendPlayers,
        metavar="PLAYER",
        help="opponents to put first on the menu, such as runs/a/best.npz@600ms or champion@normal",
    )
    parser.add_argument("--out", default="speed.html", metavar="FILE", help="default: %(default)s")
    parser.add_argument("--overwrite", action="store_true", help="replace the file if it exists")


def run(args: argparse.Namespace) -> int:
    path = output_path(args.out, args.overwrite)
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{printable(args.out)} must end in .html, or a browser will not open it as a page")
    require_pygame()
    from speed_play.page.document import page_of
    from speed_play.page.menu import menu_with, named_on
    from speed_play.page.players import load_for_a_page

    menu = menu_with(args.players, load=load_for_a_page)
    html = page_of(menu).html.encode()
    write_atomically(path, html)
    size = f"{len(html) / 1e6:.2f} MB"
    print(f"Wrote {printable(str(path))} ({size}). Open it in a browser, or put it on any web host.")
    for line in named_on(menu):
        print(line)
    return 0
