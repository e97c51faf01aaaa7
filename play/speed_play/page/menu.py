"""Whom a page may play, and under which rules."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

from speed_env.errors import InputError
from speed_env.reflexes import check_hold_limit
from speed_env.rules import PRESETS, Rules
from speed_env.user_text import printable
from speed_play.storage.opponents import LEVELS, Opponent, strong_players

MAX_NAMED = 30
MAX_NAME_LENGTH = 24
NEWEST_CHAMPION = "champion-3"
_LONGEST_LABEL = 40


class Entry(NamedTuple):
    opponent: Opponent
    group: Literal["named", "level", "strong"]

    @property
    def name(self) -> str:
        return printable(self.opponent.label)[:_LONGEST_LABEL]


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
    named = [Entry(load(spelling), "named") for spelling in dict.fromkeys(spellings)]
    ours = [Entry(Opponent(name), "level") for name in LEVELS]
    ours += [Entry(Opponent(name).ready(), "strong") for name in (*strong_players(), NEWEST_CHAMPION)]
    names = [entry.name for entry in named + ours]
    menu: dict[str, Entry] = {}
    for entry in named + ours:
        for name, rules in rule_sets.items():
            check_hold_limit(rules, entry.opponent.player(name).reflexes, entry.opponent.source)
        label = entry.name
        if entry.group == "named" and names.count(label) > 1:
            label += f" at {entry.opponent.player('quick').reflexes.reaction_ms / 1_000:g} s"
        labels = itertools.chain([label], (f"{label} ({number})" for number in itertools.count(2)))
        menu[next(each for each in labels if each not in menu)] = entry
    return menu
