"""What every stored format shares: the header and its versions, and JSON whose errors say where they are."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from speed_env.errors import InputError, shown, whole_number

ENV_VERSION = 0
"""The `-v0` in the envs' names. A change that moves results is a new version."""

Document = dict[str, Any]


class NewerError(InputError):
    """The file is from a later release, and must be left alone."""


@dataclass(frozen=True)
class Format:
    """Every version up to the present one is read, and a newer one is refused."""

    name: str
    kind: str
    """What a user would call such a file."""
    version: int
    upgrades: Mapping[int, Callable[[Any], object]] = field(default_factory=dict)
    """Each changes content of its version into the next. A new field with a default needs none."""
    version_key: str = "version"
    has_env_version: bool = True

    @property
    def header(self) -> Document:
        header = {"format": self.name, self.version_key: self.version}
        return header | {"env_version": ENV_VERSION} if self.has_env_version else header

    def read(self, content: Any, value_of: Callable[[Any, str], Any] = dict.get) -> Document:
        """Check the header, and bring the content up to the present version in place."""
        if not isinstance(content, dict) or (found := value_of(content, "format")) is None:
            raise InputError(f'not a {self.kind}: it does not say "format": "{self.name}"')
        if found != self.name:
            raise InputError(f"not a {self.kind}: it has the format {shown(found)}, not {self.name!r}")
        self.upgrade(content, value_of(content, self.version_key))
        if self.has_env_version:
            check_version("env_version", value_of(content, "env_version"), 0, ENV_VERSION)
        return content

    def upgrade(self, content: Any, version: object) -> None:
        for older in range(check_version(self.version_key, version, 1, self.version), self.version):
            if older in self.upgrades:
                self.upgrades[older](content)


def check_version(key: str, value: object, oldest: int, newest: int) -> int:
    value = _as_number(value) if isinstance(value, float) else value
    if (version := whole_number(key, value, oldest, 2**31)) > newest:
        raise NewerError(f"{key} {version} is newer than this release reads ({newest}): upgrade Speed")
    return version


def parse_json(text: str) -> Any:
    if not text.strip():
        raise InputError("it is empty")
    try:
        return json.loads(
            text.removeprefix("\ufeff"), object_pairs_hook=_without_repeats, parse_float=_as_number
        )
    except InputError:
        raise
    except json.JSONDecodeError as error:
        cause = "it ends too soon" if error.pos >= len(text.rstrip()) else error.msg
        raise InputError(f"damaged at line {error.lineno}, column {error.colno}: {cause}") from None
    except (RecursionError, ValueError):
        raise InputError("damaged: it holds endless nesting or an endless number") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    content: dict[str, Any] = {}
    for key, value in pairs:
        if content.setdefault(key, value) is not value:
            raise InputError(f"damaged: {shown(key)} is given twice")
    return content


def _as_number(text: str | float) -> float:
    """JSON does not tell 10.0 from 10, and some tools write the first. Beyond 2**53 they have lost digits."""
    return int(value) if (value := float(text)).is_integer() and abs(value) <= 2**53 else value
