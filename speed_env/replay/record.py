"""A replay: made from a game, played back, saved and loaded."""

import dataclasses
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from speed_env.engine.games import Games
from speed_env.engine.log import MAX_THROWS
from speed_env.engine.reading import winner_of
from speed_env.engine.state import OVER
from speed_env.errors import InputError, errors_from, number, shown, whole_number
from speed_env.replay.contents import (
    MAX_FILE_BYTES,
    MAX_NAME_LENGTH,
    Contestant,
    Deal,
    Ending,
    ReplayContents,
    Throw,
)
from speed_env.replay.timeline import Timeline
from speed_env.support.files import read_text, write_atomically
from speed_env.table import Move
from speed_env.view import View

if TYPE_CHECKING:
    from speed_env.game import Game

__all__ = ["Contestant", "Deal", "Replay", "Throw"]


@dataclass(frozen=True)
class Replay(ReplayContents):
    """A game's deal and every card that was thrown. `Replay.load` reads a file, and `save` writes one."""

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
        first, second = (
            dataclasses.replace(player, name=player.name[:MAX_NAME_LENGTH], plays_ahead=plays_ahead)
            for player, plays_ahead in zip(players, game["players"]["plays_ahead"].tolist(), strict=True)
        )
        deal = Deal(games.seed or 0, int(games.numbers[row]), int(game["episode"]), deck)
        made = sorted(Throw(at, seat, *Move.from_action(action), lands) for at, seat, action, lands in throws)
        return cls(
            games.rules, games.tick_ms, deal, (first, second), tuple(made), int(game["now"]), ending, winner
        )

    def timeline(self) -> Timeline:
        """Play the game again on the engine. An impossible one raises `InputError`."""
        return Timeline(self)

    # A game gives its replay and a replay gives its games, so these two import `Game` late.

    def game_at(self, time_ms: float) -> "Game":
        """The game on that tick before anyone chose, to play on from."""
        from speed_env.game import game_at

        self._check_can_be_studied((0, 1))
        return game_at(self, number("time_ms", time_ms, 0, math.inf))

    def decisions(self, seat: int) -> list[tuple[View, Move | None]]:
        """What the seat saw at each of its choices, lag included, and its move: None for a wait."""
        from speed_env.game import decisions

        self._check_can_be_studied([seat := whole_number("seat", seat, 0, 1)])
        return decisions(self, seat)

    def _check_can_be_studied(self, seats: Sequence[int]) -> None:
        self.timeline()
        if delayed := [self.players[seat].name for seat in seats if self.players[seat].observation_delay_ms]:
            raise InputError(
                f"{shown(delayed[0])} played under ObservationDelay, so the replay cannot tell what it saw: "
                "give the lag as part of the reflexes, as in hard,lag=100"
            )

    def _repr_html_(self) -> str | None:
        """How a notebook shows it. A game too long for a page is left as text."""
        from speed_env.replay import page  # Here, since it loads pygame.

        return page.notebook_cell(self.timeline()) if len(self.throws) <= page.MAX_THROWS else None

    def to_json(self) -> str:
        from speed_env.replay.file import json_of  # Here, since it loads pydantic.

        return json_of(self)

    @classmethod
    def from_json(cls, text: str) -> "Replay":
        """Read a replay, and check it by playing it."""
        from speed_env.replay.file import contents_of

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
