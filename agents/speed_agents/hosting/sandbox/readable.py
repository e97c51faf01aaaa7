"""What a confined bot can read: the system, this Python, and the languages that are installed elsewhere."""

import glob
import os
import shutil
import site
import sys
from pathlib import Path

import speed_agents
import speed_env

_SYSTEM = ("/usr/local", "/usr", "/")
_LANGUAGES = ("node", "java", "ruby")
_PARTS = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share", "conf", "pyvenv.cfg")
"""Of an installation. The rest may be the user's own, as in /usr/src or in a project that is its own venv."""
_SETTINGS = ("alternatives", "ld.so.*", "passwd", "group", "java*", "python3*", "perl", "php*", "mono", "R")
"""Of /etc, which also holds keys."""
_PACKAGES = [Path(package.__path__[0]) for package in (speed_env, speed_agents)]


def readable_paths(more: tuple[str, ...]) -> list[Path]:
    """None lies inside another."""
    paths = {
        prefix / part for prefix in _installations() for part in _PARTS if not _is_personal(prefix, part)
    }
    paths |= {Path(path) for name in _SETTINGS for path in glob.glob(f"/etc/{name}")}
    paths |= {*_PACKAGES, *map(Path, (*_site_folders(), *more, "/sys/devices/system/cpu"))}
    found = set(filter(os.path.exists, paths))
    return sorted(path for path in found if found.isdisjoint(path.parents))


def search_path(more: tuple[str, ...]) -> str:
    folders = [*(f"{folder}/bin" for folder in more), *more, *(prefix / "bin" for prefix in _installations())]
    return os.pathsep.join(dict.fromkeys(map(str, folders)))


def python_settings() -> dict[str, str]:
    """With which Python finds what we have found, though it has none of the user's variables."""
    apart = [str(package.parent) for package in _PACKAGES if str(package.parent) not in _site_folders()]
    return {"PYTHONPATH": os.pathsep.join(apart), "PYTHONUSERBASE": site.getuserbase()}


def _installations() -> list[Path]:
    programs = [Path(found).resolve() for found in map(shutil.which, (*_LANGUAGES, sys.executable)) if found]
    prefixes = [program.parents[1] for program in programs if program.parent.name == "bin"]
    elsewhere = [each for each in prefixes if str(each) not in _SYSTEM and not _is_personal(each, "share")]
    return [Path(sys.prefix), Path(sys.base_prefix), *elsewhere, *map(Path, _SYSTEM)]


def _is_personal(prefix: Path, part: str) -> bool:
    return (
        part in ("share", "conf") and prefix != Path("/") and prefix in (Path.home(), Path.home() / ".local")
    )


def _site_folders() -> list[str]:
    return site.getsitepackages() + ([site.getusersitepackages()] if site.ENABLE_USER_SITE else [])
