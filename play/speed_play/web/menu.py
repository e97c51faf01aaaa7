"""Whom a page may play, and under which rules."""

import itertools
from collections.abc import Mapping, Sequence

from speed_env.errors import InputError
from speed_env.reflexes import check_hold_limit
from speed_env.rules import PRESETS, Rules
from speed_env.user_text import printable
from speed_play.storage.opponents import LEVELS, Opponent, strong_players

MAX_NAMED = 30
_LONGEST_LABEL = 40


def rule_sets_with(house_rules: Mapping[str, object]) -> dict[str, Rules]:
    return {name: Rules.preset(name, **house_rules) for name in PRESETS}


def opponents_with(spellings: Sequence[str], rule_sets: Mapping[str, Rules] = PRESETS) -> dict[str, Opponent]:
    """By label, with the named players first. A label is all that a page learns of a player's name."""
    if len(spellings) > MAX_NAMED:
        raise InputError(f"the menu takes {MAX_NAMED} players of yours, and {len(spellings):,} were named")
    named = [Opponent.of(spelling) for spelling in dict.fromkeys(spellings)]
    ours = [Opponent(name).ready() for name in (*LEVELS, *strong_players())]
    opponents: dict[str, Opponent] = {}
    for opponent in ours + named:  # Ours keep their plain labels.
        for name, rules in rule_sets.items():
            check_hold_limit(rules, opponent.player(name).reflexes, opponent.source)
        label = printable(opponent.label)[:_LONGEST_LABEL]
        labels = itertools.chain([label], (f"{label} ({number})" for number in itertools.count(2)))
        opponents[next(each for each in labels if each not in opponents)] = opponent
    items = list(opponents.items())
    return dict(items[len(ours) :] + items[: len(ours)])
