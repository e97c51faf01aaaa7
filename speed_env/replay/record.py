"""A replay: made from a game, played back, saved and loaded."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from speed_env.engine.games import Games
from speed_env.engine.log import MAX_THROWS
from speed_env.engine.reading import winner_of
from speed_env.engine.state import OVER
from speed_env.errors import InputError, errors_from
from speed_env.replay.contents import (
    MAX_FILE_BYTES,
    MAX_NAME_LENGTH,
    Contestant,
    Deal,
    Ending,
    ReplayContents,
    Throw,
)
from speed_env.replay.file import contents_of, json_of
from speed_env.replay.timeline import Timeline
from speed_env.support.files import read_text, write_atomically
from speed_env.table import Move

__all__ = ["Contestant", "Deal", "Replay", "Throw"]


@dataclass(frozen=True)
class Replay(ReplayContents):
    @classmethod
    def of_game(
        cls, games: Games, row: int, throws: Sequence[Sequence[int]], players: Sequence[Contestant]
    ) -> "Replay":
        """Internal: from a game's state, and its throws as the engine logs them."""
        if len(throws) > MAX_THROWS:
            raise InputError(f"a replay holds up to {MAX_THROWS:,} throws, and this game has more")
        game, deck = games.states[row], tuple(games.deck.tolist()) or None
        winner = winner_of(game) if game["phase"] == OVER else None
        ending: Ending = "unfinished" if game["phase"] != OVER else "drawn"
        if winner is not None:
            ending = (
                "won" if game["players"][winner]["rounds_won"] == games.rules.rounds_to_win else "forfeit"
            )
        first, second = (Contestant(player.name[:MAX_NAME_LENGTH], player.reflexes) for player in players)
        deal = Deal(games.seed or 0, int(games.numbers[row]), int(game["episode"]), deck)
        made = sorted(Throw(at, seat, *Move.from_action(action), lands) for at, seat, action, lands in throws)
        return cls(
            games.rules, games.tick_ms, deal, (first, second), tuple(made), int(game["now"]), ending, winner
        )

    def timeline(self) -> Timeline:
        """Play the game again on the engine. An impossible one raises `InputError`."""
        return Timeline(self)

    def to_json(self) -> str:
        return json_of(self)

    @classmethod
    def from_json(cls, text: str) -> "Replay":
        """Read a replay, and check it by playing it."""
        replay = cls(**vars(contents_of(text)))
        replay.timeline()
        return replay

    def save(self, path: str | os.PathLike[str]) -> None:
        write_atomically(Path(path), self.to_json().encode())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Replay":
        text = read_text(Path(path), "replay", MAX_FILE_BYTES)
        with errors_from(path):
            return cls.from_json(text)
