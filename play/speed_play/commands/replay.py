"""`speed replay FILE`: a saved game in the viewer, as a transcript, as a GIF or as a web page."""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from speed_agents.commands.options import seconds
from speed_env.errors import InputError, number, shown
from speed_env.replay import Replay, Timeline
from speed_env.replay.transcript import transcript
from speed_env.rules import PRESETS, Rules, departures_from
from speed_env.support.files import output_path, write_atomically
from speed_env.user_text import printable, set_apart

DEFAULT_SIZE = "640x480"
_MAX_SECONDS = 10**7


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a replay, as `speed watch --save` writes")
    parser.add_argument("--text", action="store_true", help="print a transcript; needs no display")
    parser.add_argument(
        "--gif",
        nargs="?",
        const="",
        metavar="OUT",
        help="write an animation, by default beside FILE; needs no display",
    )
    parser.add_argument(
        "--html",
        nargs="?",
        const="",
        metavar="OUT",
        help="write one web page that plays it offline, by default beside FILE",
    )
    parser.add_argument("--overwrite", action="store_true", help="replace the GIF or the page if it exists")
    gif = parser.add_argument_group("for --gif")
    gif.add_argument("--size", metavar="WxH", help=f"default: {DEFAULT_SIZE}")
    gif.add_argument("--speed", type=float, metavar="X", help="0.5 is slow motion; default: 1")
    gif.add_argument("--start", type=seconds, metavar="SECONDS", help="default: the deal")
    gif.add_argument("--end", type=seconds, metavar="SECONDS", help="default: the game's end")


def run(args: argparse.Namespace) -> int:
    if args.gif is None and any(
        getattr(args, name) is not None for name in ("size", "speed", "start", "end")
    ):
        raise InputError("--size, --speed, --start and --end go with --gif")
    path = Path(args.file).expanduser()
    replay = Replay.load(path)
    gif = _target(path, args.gif, "gif", args.overwrite)
    page = _target(path, args.html, "html", args.overwrite)
    if gif and page and gif.resolve() == page.resolve():
        raise InputError(f"--gif and --html both name {gif}: give each its own file")
    if gif:
        _write_gif(replay.timeline(), gif, args)
    if page:
        _write_page(replay.timeline(), page)
    if args.text:
        for line in lines_of(replay):
            print(line)
    if not (gif or page or args.text):
        from speed_play.window.viewer import show_replay

        show_replay(replay, instead=["replay", printable(args.file), "--text"])
    return 0


def lines_of(replay: Replay) -> Iterator[str]:
    first, second = (
        f"{set_apart(name)} ({player.reflexes or 'a person'})"
        for name, player in zip(replay.names, replay.players, strict=True)
    )
    deal = replay.deal
    origin = [
        f"seed {deal.seed}",
        *(f"{key} {n}" for key in ("game", "episode") if (n := getattr(deal, key))),
    ]
    yield ", ".join([f"{first} against {second}", *_rules_text(replay.rules), *origin])
    yield from transcript(replay.timeline(), replay.names)
    if replay.ending == "unfinished":
        yield f"{replay.end_ms / 1000:7.2f}  the replay stops before the game's end"


def _rules_text(rules: Rules) -> list[str]:
    """The nearest preset, and where these rules depart from it."""
    departures = {
        name: [f"{rule} {value}" for rule, value in departures_from(name, rules).items()] for name in PRESETS
    }
    nearest = min(departures, key=lambda name: len(departures[name]))
    return [f"{nearest} rules", *departures[nearest]]


def _target(source: Path, given: str | None, kind: str, overwrite: bool) -> Path | None:
    if given is None:
        return None
    target = Path(given).expanduser() if given else source.with_suffix(f".{kind}")
    if target.exists() and target.samefile(source):
        raise InputError(
            f"the {kind.upper()} would overwrite the replay {source}: give --{kind} another name"
        )
    return output_path(target, overwrite)


def _write_page(timeline: Timeline, target: Path) -> None:
    from speed_env.replay.page import page_of

    write_atomically(target, page_of(timeline).encode())
    print(f"Wrote {printable(str(target))}", file=sys.stderr)


def _write_gif(timeline: Timeline, target: Path, args: argparse.Namespace) -> None:
    from speed_env.replay.gif import write_gif

    size = re.fullmatch(r"(\d{1,9})[x×](\d{1,9})", args.size or DEFAULT_SIZE, re.IGNORECASE)
    if size is None:
        raise InputError(f"--size must be a width and a height, as in {DEFAULT_SIZE}, not {shown(args.size)}")
    write_gif(
        timeline,
        target,
        (int(size[1]), int(size[2])),
        1.0 if args.speed is None else args.speed,
        1000 * number("--start", args.start or 0, 0, _MAX_SECONDS),
        None if args.end is None else 1000 * number("--end", args.end, 0, _MAX_SECONDS),
    )
    print(f"Wrote {printable(str(target))}", file=sys.stderr)
