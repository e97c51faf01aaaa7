"""How every command reads counts, times, sizes and rules."""

import argparse
import contextlib
import re
from collections.abc import Iterable
from typing import Any

from speed_agents.hosting.timing import DEFAULT_MOVE_TIMEOUT_S, TimeLimits, check_timeout
from speed_agents.policy import split_at_reflexes
from speed_env.errors import InputError, shown
from speed_env.rules import PRESETS
from speed_env.support.numerals import milliseconds_in, number_in
from speed_env.support.shell import matching_paths

HOUSE_RULES_HELP = "such as wrap=false same_rank=true play_ahead=true"


class ExtendPlayers(argparse.Action):
    """As `extend`, with the files that `bots/*.py` or `bots/*.py@hard` stands for."""

    def __call__(self, _: object, namespace: argparse.Namespace, values: Any, option: object = None) -> None:
        players = list(getattr(namespace, self.dest) or ())
        for text in values:
            source = split_at_reflexes(text)[0]
            players += [path + text.removeprefix(source) for path in matching_paths(source)]
        setattr(namespace, self.dest, players)


def count(text: str) -> int:
    """`1000`, `1,000` or `1e3`. Not `2.000`, which is 2 to some and 2,000 to others."""
    with contextlib.suppress(ValueError):
        return int(text)
    value = number_in(text)
    if value is None or value != int(value) or ("." in text and "e" not in text.lower()):
        raise argparse.ArgumentTypeError(f"{shown(text)} is no whole number, such as 1000, 1,000 or 1e3")
    return int(value)


def seconds(text: str) -> float:
    if (time_ms := milliseconds_in(text, "s")) is None:
        raise argparse.ArgumentTypeError(f"{shown(text)} is no time, such as 2, 2s or 500ms")
    return time_ms / 1_000


def mebibytes(text: str) -> int:
    """`2GB`, `2 GiB`, `512M` or `512`. A GB is 1,024 MB, as memory is sold."""
    found = re.fullmatch(r"(.*?)\s*(?:([mg])(?:i?b)?)?", text.strip().lower(), re.DOTALL)
    if not found or (value := number_in(found[1])) is None:
        raise argparse.ArgumentTypeError(f"{shown(text)} is no size, such as 2GB or 512MB")
    return int(value * (1_024 if found[2] == "g" else 1))


def add_move_timeout_argument(parser: argparse.ArgumentParser, outcome: str) -> None:
    parser.add_argument(
        "--move-timeout",
        type=seconds,
        metavar="SECONDS",
        help=f"a bot that thinks for longer {outcome}; default: {DEFAULT_MOVE_TIMEOUT_S:g}",
    )


def time_limits_of(args: argparse.Namespace) -> TimeLimits:
    return TimeLimits(
        check_timeout("move", DEFAULT_MOVE_TIMEOUT_S if args.move_timeout is None else args.move_timeout)
    )


def number_or_text(text: str) -> int | float | str:
    """Text that is no number is left for the setting's own check, which names the range."""
    with contextlib.suppress(argparse.ArgumentTypeError):
        return count(text)
    return text if (value := number_in(text)) is None else float(value)


def add_rules_arguments(parser: argparse.ArgumentParser, usual_rules: str, usual_rounds: str) -> None:
    parser.add_argument(
        "--rules", type=str.lower, metavar="NAME", help=f"{' or '.join(PRESETS)}; default: {usual_rules}"
    )
    parser.add_argument("--rounds-to-win", type=count, metavar="N", help=f"default: {usual_rounds}")
    add_house_rules_argument(parser)


def add_house_rules_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--house-rules", nargs="+", action="extend", metavar="RULE=VALUE", help=HOUSE_RULES_HELP
    )


def house_rules_in(texts: Iterable[str]) -> dict[str, object]:
    rules: dict[str, object] = {}
    for text in texts:
        rule, equals, value = (part.strip().lower() for part in text.partition("="))
        if not equals:
            raise InputError(
                f"a house rule is written as in wrap=false, not {shown(text)}: name the players first"
            )
        rule = rule.replace("-", "_")
        time_ms = milliseconds_in(value, "ms") if rule.endswith("_ms") else None
        flags = {"true": True, "false": False}
        rules[rule] = flags.get(value, number_or_text(value if time_ms is None else f"{time_ms:g}"))
    return rules


def house_rules_of(args: argparse.Namespace) -> dict[str, object]:
    """`--rounds-to-win` among them."""
    rounds = {} if args.rounds_to_win is None else {"rounds_to_win": args.rounds_to_win}
    return house_rules_in(args.house_rules or ()) | rounds
