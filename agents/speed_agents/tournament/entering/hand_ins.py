"""What a student hands in: a folder or a zip that holds exactly one entry."""

import contextlib
import os
import shutil
import stat
import sys
import zipfile
from collections.abc import Callable
from pathlib import Path, PureWindowsPath

from speed_agents.hosting import bundle
from speed_agents.policies.archives import ZIP_ERRORS
from speed_agents.policies.bot_needs import BotNeeds
from speed_agents.policies.spelling import BOT_TOML, POLICY_SUFFIXES, player_of_folder
from speed_agents.tournament.entering.candidates import bots_among, is_a_test
from speed_agents.tournament.entering.entrants import Entrant, copy_of, enter_copy, listed, new_folder
from speed_env.errors import InputError, shown

MAX_ZIP_BYTES = 2 * bundle.MAX_BYTES
MAX_ZIP_MEMBERS = 100_000
"""With those that are never unpacked, such as a virtual environment."""
_NAMES_ARE_UTF8, _ENCRYPTED = 0x800, 0x1


def enter_hand_in(path: Path, scratch: Path, note: Callable[[str], None]) -> Entrant:
    """The message of an error does not name the hand-in."""
    try:
        copy = copy_of(path, scratch) if path.is_dir() else _unpacked(path, scratch)
        files = bundle.all_files(copy)
        zips = [file for file in files if file.suffix.lower() == ".zip"]
        if len(zips) == 1 and not _candidates(files)[0]:  # As a course's website hands them out.
            copy = _unpacked(zips[0], scratch)
            files = bundle.all_files(copy)
    except OSError as error:
        raise InputError(f"cannot read {Path(error.filename or path).name}: {error.strerror}") from None
    found, others = ([file.relative_to(copy).as_posix() for file in each] for each in _candidates(files))
    if not found:
        held = listed([file.relative_to(copy).as_posix() for file in files]) or "no file"
        raise InputError(f"it has no bot.py, no bot.toml and no other bot or policy, but {held}")
    if len(found) > 1:
        raise InputError(
            f'it has several bots ({listed(found)}): name one in a bot.toml, as in bot = "{found[0]}"'
        )
    if others:
        note(f"{path.name}: {found[0]} is its entry, and not {listed(others)}")
    try:
        return enter_copy(copy, found[0], str(path.resolve()))
    except InputError as error:
        raise InputError(str(error).replace(str(copy / "_")[:-1], "")) from None


def _candidates(files: list[Path]) -> tuple[list[Path], list[Path]]:
    """What could be the entry, and the other bots that its name puts out of the running."""
    top = Path(os.path.commonpath([file.parent for file in files] or [Path()]))
    files = [file for file in files if not is_a_test(file, top) and "node_modules" not in file.parts]
    bots = [path for path, is_base in bots_among(files).items() if not is_base]
    for name in (BOT_TOML, "bot.py", "main.py"):
        named = [file for file in files if file.name.lower() == name]
        if name == "main.py" and bots:  # One that imports a bot may only try it out, against a dummy.
            named = [file for file in named if file in bots and BotNeeds(file).sources & {*bots} == {file}]
        if named:
            nearest = [file for file in named if len(file.parts) == min(len(each.parts) for each in named)]
            return nearest, [bot for bot in bots if bot not in nearest and name != BOT_TOML]
    weights = {needed for bot in bots for needed in BotNeeds(bot).files()}
    policies = [file for file in files if file.suffix.lower() in POLICY_SUFFIXES and file not in weights]
    best = [file for file in policies if player_of_folder(str(file.parent)) == str(file)]
    return bots + (best or policies), []


def _unpacked(path: Path, scratch: Path) -> Path:
    if path.stat().st_size > MAX_ZIP_BYTES:
        raise InputError(f"{path.name} is too large: the limit for a zip is {MAX_ZIP_BYTES // 2**20} MiB")
    folder = new_folder(scratch)
    try:
        with zipfile.ZipFile(path) as archive:
            for name, member in _wanted_members(archive).items():
                (file := folder.joinpath(*name)).parent.mkdir(parents=True, exist_ok=True)
                with archive.open(member) as packed, file.open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)  # It reads no more than the member declares.
                file.chmod(0o755 if member.external_attr >> 16 & stat.S_IXUSR else 0o644)
    except InputError:
        raise
    except ZIP_ERRORS as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path.name} cannot be unpacked: {cause}") from None
    return folder


def _wanted_members(archive: zipfile.ZipFile) -> dict[tuple[str, ...], zipfile.ZipInfo]:
    if len(archive.infolist()) > MAX_ZIP_MEMBERS:
        raise InputError(f"it is too large: {bundle.LIMITS}")
    members = {
        _parts_of(member): member
        for member in archive.infolist()
        if not member.filename.endswith(("/", "\\"))
    }
    environments = {name[:-1] for name in members if name[-1] == "pyvenv.cfg"} - {()}
    wanted = {
        name: member
        for name, member in members.items()
        if not any(part.startswith((".", "__")) for part in name[:-1])
        and not any(name[:depth] in environments for depth in range(len(name)))
        and not bundle.is_litter(name[-1])
    }
    if len(wanted) > bundle.MAX_FILES or sum(each.file_size for each in wanted.values()) > bundle.MAX_BYTES:
        raise InputError(f"it is too large: {bundle.LIMITS}")
    for member in wanted.values():
        if member.flag_bits & _ENCRYPTED:
            raise InputError("it is locked with a password")
        if stat.S_ISLNK(member.external_attr >> 16):
            raise InputError(f"{shown(member.filename)} is a link, not a file")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(
                "it is compressed with something other than deflate: zip it with the usual settings"
            )
    return wanted


def _parts_of(member: zipfile.ZipInfo) -> tuple[str, ...]:
    name = member.filename
    if not member.flag_bits & _NAMES_ARE_UTF8:
        with contextlib.suppress(UnicodeError):  # macOS writes UTF-8 without saying so.
            name = name.encode("cp437").decode()
    path = PureWindowsPath(name)  # Either slash parts folders.
    if (
        path.anchor
        or not path.parts
        or any(part == ".." or PureWindowsPath(part).drive for part in path.parts)
    ):
        raise InputError(f"it holds {shown(name)}, which would lie outside it")
    if sys.platform == "win32" and any(":" in part or part.endswith((".", " ")) for part in path.parts):
        raise InputError(f"it holds {shown(name)}, which Windows would take for another file")
    return path.parts
