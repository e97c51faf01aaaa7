"""Whom a page may play, and under which rules."""

import string
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

from speed_agents.policy import split_spelling
from speed_env.errors import InputError
from speed_env.reflexes import check_hold_limit
from speed_env.rules import PRESETS, Rules
from speed_env.user_text import printable
from speed_play.storage.opponents import LEVELS, Opponent

MAX_NAMED = 30
MAX_NAME_LENGTH = 24
_STRONG = ("expert", "search", "champion", "champion-2", "champion-3")
"""All of them, since a page takes no names."""
_LONGEST_NAME = 32


class Entry(NamedTuple):
    opponent: Opponent
    group: Literal["named", "level", "strong"]
    name: str
    """Of its strategy, at any speed."""


Menu = Mapping[str, Entry]
"""By label, with the named players first. A label is all that a page learns of a player's name."""


def rule_sets_with(house_rules: Mapping[str, object]) -> dict[str, Rules]:
    return {name: Rules.preset(name, **house_rules) for name in PRESETS}


def menu_with(
    spellings: Sequence[str],
    rule_sets: Mapping[str, Rules] = PRESETS,
    load: Callable[[str], Opponent] = Opponent.of,
) -> Menu:
    if len(spellings) > MAX_NAMED:
        raise InputError(f"the menu takes {MAX_NAMED} players of yours, and {len(spellings):,} were named")
    named = [load(spelling) for spelling in dict.fromkeys(spellings)]
    entries = [Entry(each, "named", name) for each, name in zip(named, _names_of(named), strict=True)]
    for source in (*LEVELS, *_STRONG):
        opponent = Opponent(source).ready()
        entries.append(Entry(opponent, "level" if opponent.is_level else "strong", opponent.label))
    labels = []
    for entry in entries:
        for name, rules in rule_sets.items():
            check_hold_limit(rules, entry.opponent.player(name).reflexes, entry.opponent.source)
        has_namesake = entry.group == "named" and sum(other.name == entry.name for other in entries) > 1
        seconds = entry.opponent.player("quick").reflexes.reaction_ms / 1_000
        labels.append(f"{entry.name} at {seconds:g} s" if has_namesake else entry.name)
    return dict(zip(_lettered(labels, range(len(labels))), entries, strict=True))


def named_on(menu: Menu) -> list[str]:
    """For the terminal: what each of the user's players is called on the page."""
    named = {label: entry.opponent.source for label, entry in menu.items() if entry.group == "named"}
    return [f"On the menu, {printable(source)} is “{label}”." for label, source in named.items()]


def _names_of(opponents: Sequence[Opponent]) -> list[str]:
    """A long one loses its middle, since runs tend to differ at their ends."""
    half, names = _LONGEST_NAME // 2, [printable(each.label) for each in opponents]
    short = [name if len(name) <= _LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}" for name in names]
    return _lettered(short, [split_spelling(each.source)[0] for each in opponents])


def _lettered(names: Sequence[str], owners: Sequence[object]) -> list[str]:
    """Different owners of one name get letters. A number would look like another of the champions."""
    lettered = []
    for name, owner in zip(names, owners, strict=True):
        sharing = list(
            dict.fromkeys(each for other, each in zip(names, owners, strict=True) if other == name)
        )
        lettered.append(
            f"{name} ({string.ascii_letters.swapcase()[sharing.index(owner)]})" if sharing[1:] else name
        )
    return lettered
