"""What a replay holds."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from speed_env.engine.log import MAX_PLAYS, ThrowLog
from speed_env.engine.reading import Record, winner_of
from speed_env.engine.state import OVER
from speed_env.errors import InputError
from speed_env.reflexes import Reflexes
from speed_env.rules import Rules
from speed_env.support.files import read_text, write_atomically
from speed_env.table import Move

if TYPE_CHECKING:
    from speed_env.replay.timeline import Timeline

MAX_FILE_BYTES = 8 * 2**20
MAX_NAME_LENGTH = 500

Ending = Literal["won", "drawn", "forfeit", "unfinished"]


@dataclass(frozen=True)
class Deal:
    """Where all of a game's chance comes from."""

    seed: int
    game: int = 0
    episode: int = 0
    deck: tuple[int, ...] | None = None
    """The first round's cards, where they were given."""


@dataclass(frozen=True)
class Contestant:
    name: str
    reflexes: Reflexes | None
    """None for a person."""


class Throw(NamedTuple):
    chosen_ms: int
    seat: int
    slot: int
    pile: int
    lands_ms: int


@dataclass(frozen=True)
class Replay:
    rules: Rules
    tick_ms: int
    deal: Deal
    players: tuple[Contestant, Contestant]
    throws: tuple[Throw, ...]
    end_ms: int
    ending: Ending
    winner: int | None

    @classmethod
    def of_game(
        cls, game: Record, log: ThrowLog, rules: Rules, deal: Deal, players: tuple[Contestant, Contestant]
    ) -> "Replay":
        """Internal: from the engine's record and log."""
        if log.count > MAX_PLAYS:
            raise InputError(f"a replay holds up to {MAX_PLAYS:,} throws, and this game has {log.count:,}")
        rows = sorted(log.rows[1 : 1 + log.count].tolist())
        throws = tuple(
            Throw(chosen, seat, *Move.from_action(action), lands) for chosen, seat, action, lands in rows
        )
        winner = winner_of(game) if game["phase"] == OVER else None
        ending: Ending = "unfinished" if game["phase"] != OVER else "drawn"
        if winner is not None:
            ending = "won" if game["players"][winner]["rounds_won"] == rules.rounds_to_win else "forfeit"
        first, second = (Contestant(player.name[:MAX_NAME_LENGTH], player.reflexes) for player in players)
        return cls(
            rules,
            int(game["rules"]["tick_ms"]),
            deal,
            (first, second),
            throws,
            int(game["now"]),
            ending,
            winner,
        )

    @property
    def names(self) -> tuple[str, str]:
        """The players' names, told apart by seat where they are the same."""
        first, second = (player.name for player in self.players)
        return (first, second) if first != second else (f"{first} (1)", f"{second} (2)")

    def timeline(self) -> "Timeline":
        """Play the game again on the engine. An impossible one raises `InputError`."""
        from speed_env.replay.timeline import Timeline

        return Timeline(self)

    def to_json(self) -> str:
        from speed_env.replay.file import write_json

        return write_json(self)

    @classmethod
    def from_json(cls, text: str) -> "Replay":
        """Read a replay, and check it by playing it."""
        from speed_env.replay.file import read_json

        replay = read_json(text)
        replay.timeline()
        return replay

    def save(self, path: str | os.PathLike[str]) -> None:
        write_atomically(Path(path), self.to_json().encode())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Replay":
        text = read_text(Path(path), "replay", MAX_FILE_BYTES)
        try:
            return cls.from_json(text)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
