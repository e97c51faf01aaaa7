"""Which files are players, going by their names and text."""

import re
from collections.abc import Callable
from pathlib import Path

from speed_agents.policies.entry_files import MAX_SOURCE_BYTES, lone_files
from speed_agents.policies.spelling import BOT_TOML, POLICY_SUFFIXES
from speed_agents.tournament.entering.entrants import MAX_PLAYERS
from speed_agents.tournament.notes import Note
from speed_env.errors import InputError

_A_BOT = re.compile(rb"^\s*(class\s+\w+\s*\([^)]{0,200}Bot\b|def\s+choose\s*\(\s*self)", re.MULTILINE)
_A_CLASS = re.compile(rb"class\s+(\w+)\s*\(([^)]{0,200})")
_A_TEST = re.compile(r"(^|/)(tests?/|tests?(_[^/]*)?\.py$|[^/]*_tests?\.py$|conftest\.py$)", re.IGNORECASE)


def bots_among(files: list[Path]) -> dict[Path, bool]:
    """Each bot, and whether another builds on it.

    By their text, so that a file with a syntax error is entered, and the report says what is wrong.
    """
    lines = {path: _lines_of(path) for path in files if path.suffix.lower() == ".py"}
    classes = {
        path: [found for line in own if (found := _A_CLASS.match(line))] for path, own in lines.items()
    }
    names = {path: {found[1] for found in own} for path, own in classes.items()}
    bases = {
        path: {word for found in own for word in re.findall(rb"\w+", found[2])} - names[path]
        for path, own in classes.items()
    }
    bots = {path: False for path, own in lines.items() if any(map(_A_BOT.match, own))}
    unfollowed = list(bots)
    while unfollowed:
        base = unfollowed.pop()
        for heir in (path for path in lines if path.parent == base.parent and bases[path] & names[base]):
            bots[base] = True
            if heir not in bots:
                bots[heir] = False
                unfollowed.append(heir)
    return {path: bots[path] for path in lines if path in bots}


def _lines_of(path: Path) -> list[bytes]:
    """Those that begin a class or a method."""
    try:
        with path.open("rb") as file:
            return [
                line
                for line in file.readlines(MAX_SOURCE_BYTES)
                if line.lstrip().startswith((b"class", b"def"))
            ]
    except OSError:
        return []


def is_a_test(path: Path, folder: Path) -> bool:
    return bool(_A_TEST.search(path.relative_to(folder).as_posix()))


def players_among(
    files: list[Path], folder: Path, note: Callable[[Note], None]
) -> tuple[list[Path], set[Path]]:
    """The players' files, and the others that are accounted for."""
    programs = [path for path in files if path.name == BOT_TOML]
    files = [path for path in files if not any(path.is_relative_to(each.parent) for each in programs)]
    bots = list(bots_among(files))
    if len(bots) + len(programs) > MAX_PLAYERS:
        raise InputError(
            f"{folder} holds {len(bots) + len(programs)} bots, and a tournament takes at most {MAX_PLAYERS}"
        )
    needs = {bot: set(lone_files(bot)) - {bot} for bot in bots}
    real = [bot for bot in bots if not is_a_test(bot, folder)]
    # A test's stub is no entry, but a bot that only has such a name, and is alone in its folder, is one.
    tests = [
        bot
        for bot in bots
        if bot not in real
        and (
            needs[bot].intersection(real)
            or any(each.parent != folder and bot.is_relative_to(each.parent) for each in real)
        )
    ]
    user_of = {needed: bot for bot in bots if bot not in tests for needed in needs[bot]}
    policies, players = [path for path in files if path.suffix.lower() in POLICY_SUFFIXES], programs.copy()
    # In an author's own folder, a policy beside a bot may well be its weights.
    user_of |= {
        path: bot
        for path in policies
        for bot in real[::-1]
        if bot.parent != folder and bot.parent in path.parents
    }
    for path in bots + policies:
        if path in tests:
            note(Note("it is a test", str(path), "left out"))
        # In an author's own folder, a bot that another imports is its base class or the starter code.
        elif path in user_of and (path.parent != folder or path not in bots):
            note(Note(f"it goes with {user_of[path].name}", str(path), "left out"))
        else:
            players.append(path)
    return sorted(players), {*user_of, *tests}
