"""What a student hands in: a folder, an archive or one file, which holds exactly one entry."""

import os
from collections.abc import Callable
from pathlib import Path

from speed_agents.policies.entry_files import all_paths, copy_paths, is_hidden, modules_of
from speed_agents.policies.spelling import BOT_TOML, POLICY_SUFFIXES, player_of_folder
from speed_agents.tournament.entering import archives
from speed_agents.tournament.entering.candidates import bots_among, is_a_test
from speed_agents.tournament.entering.entrants import Entrant, copy_of, enter_copy, listed, source_of
from speed_agents.tournament.notes import Note
from speed_agents.tournament.scratch import new_folder
from speed_env.errors import InputError

SUFFIXES = (*archives.SUFFIXES, ".py", *POLICY_SUFFIXES)


def name_of(hand_in: str) -> str:
    """The entry's, from that of a file."""
    return next((hand_in[: -len(each)] for each in SUFFIXES if hand_in.lower().endswith(each)), hand_in)


def enter_hand_in(path: Path, scratch: Path, note: Callable[[Note], None]) -> Entrant:
    """The message of an error does not name the hand-in."""
    try:
        copy = _copied(path, scratch)
        inner = list(filter(archives.is_archive, _files_in(copy)))
        if len(inner) == 1 and not _candidates(_files_in(copy))[0]:  # As a course's website hands them out.
            copy = _copied(inner[0], scratch)
    except OSError as error:
        raise InputError(f"cannot read {Path(error.filename or path).name}: {error.strerror}") from None
    files = _files_in(copy)
    found, others = ([file.relative_to(copy).as_posix() for file in each] for each in _candidates(files))
    if not found:
        held = listed([file.relative_to(copy).as_posix() for file in files]) or "no file"
        raise InputError(f"it has no bot.py, no bot.toml and no other bot or policy, but {held}")
    if len(found) > 1:
        raise InputError(
            f'it has several bots ({listed(found)}): name one in a bot.toml, as in bot = "{found[0]}"'
        )
    if others:
        note(Note(f"{found[0]} is its entry, and not {listed(others)}", path.name))
    try:
        return enter_copy(copy, found[0], source_of(path.resolve()), is_confined=True)
    except InputError as error:
        raise InputError(str(error).replace(os.path.join(copy, ""), "")) from None


def _copied(path: Path, scratch: Path) -> Path:
    if path.is_dir():
        return copy_of(path, scratch)
    copy = new_folder(scratch)
    if archives.is_archive(path):
        archives.unpack(path, copy)
    else:  # Alone, since the files beside it are other people's.
        copy_paths(path.parent, [path], copy, keeps_links=False)
    return copy


def _files_in(copy: Path) -> list[Path]:
    """Those among which to look for its bot."""
    return [
        path
        for path in filter(Path.is_file, all_paths(copy))
        if not any(is_hidden(name) or name == "node_modules" for name in path.relative_to(copy).parts[:-1])
    ]


def _candidates(files: list[Path]) -> tuple[list[Path], list[Path]]:
    """What could be the entry, and the other players that are passed over for it."""
    top = Path(os.path.commonpath([file.parent for file in files] or [Path()]))
    files = [file for file in files if not is_a_test(file, top)] or files
    bots = [path for path, is_base in bots_among(files).items() if not is_base]
    tomls, usual = _nearest(files, BOT_TOML), _nearest(files, "bot.py")
    is_an_example = tomls and usual and len(usual[0].parts) < len(tomls[0].parts)
    if tomls and not is_an_example:
        return tomls, [bot for bot in bots if tomls[0].parent not in bot.parents]
    mains = [file for file in bots or files if file.name.lower() == "main.py"]
    # One that imports a bot may only try it out, against a dummy.
    mains = _nearest([main for main in mains if modules_of(main) & {*bots} <= {main}], "main.py")
    policies = [file for file in files if file.suffix.lower() in POLICY_SUFFIXES]
    policies = [file for file in policies if player_of_folder(str(file.parent)) == str(file)] or policies
    found = usual or mains or bots or policies
    others = [*bots, *tomls, *filter(archives.is_archive, files), *([] if usual or mains else policies)]
    return found, [other for other in others if other not in found]


def _nearest(files: list[Path], name: str) -> list[Path]:
    """Those of that name that are nearest the top."""
    named = [file for file in files if file.name.lower() == name]
    return [file for file in named if len(file.parts) == min(len(each.parts) for each in named)]
