"""The records screen's list of games, to review or delete."""

import datetime
import functools
from collections.abc import Sequence

from pygame import Rect

from speed_env.painter.theme import MUTED, SMALL
from speed_env.support.clock_text import seconds_text
from speed_play.coach import wording
from speed_play.storage.records import GameRecord
from speed_play.storage.saved_games import SavedGame
from speed_play.window.app import App
from speed_play.window.screens.base import Answer, confirm
from speed_play.window.screens.review import ReviewScreen
from speed_play.window.ui.controls import Action, Control
from speed_play.window.ui.widgets import Column, Ui

_PAGE = 100


class SavedGames:
    def __init__(self, app: App, records: Sequence[GameRecord], after_deleting: Action) -> None:
        self._app, self._after_deleting = app, after_deleting
        saved = app.records.saved_games()
        with_replays = {game.key for game in saved}
        games: list[SavedGame | GameRecord] = [each for each in records if each.key not in with_replays]
        self._games = sorted([*games, *saved], key=lambda game: str(game.played_at))[::-1]
        self._shown = _PAGE

    def _review(self, game: SavedGame) -> None:
        self._app.open(ReviewScreen(self._app, game))

    def _delete(self, game: SavedGame | GameRecord) -> None:
        def delete() -> None:
            self._app.delete_game(game.key)
            self._after_deleting()

        text = f"{wording.ending(game)}, {_local_time(game.played_at)}. It leaves your records for good."
        confirm(self._app, "Delete this game?", text, Answer("Delete", delete))

    def _show_more(self) -> None:
        self._shown += _PAGE

    def draw(self, ui: Ui, column: Column) -> None:
        if not self._games:
            column.say_no_games("Each game that you play is kept here, to review or watch.")
            return
        for number, game in enumerate(self._games[: self._shown], 1):
            self._draw_game(ui, column.take(54, 6), number, game)
        if len(self._games) > self._shown:
            ui.button(column.take(44, 6), "Older games", self._show_more)

    def _draw_game(self, ui: Ui, row: Rect, number: int, game: SavedGame | GameRecord) -> None:
        rect = row.move_to(width=row.width - ui.px(48))
        corner = row.move_to(width=ui.px(44)).move_to(right=row.right)
        review = functools.partial(self._review, game) if isinstance(game, SavedGame) else None
        control = ui.register(Control(f"Game {number}", rect, review, takes_focus=review is not None))
        delete = ui.register(Control(f"Delete game {number}", corner, functools.partial(self._delete, game)))
        if not row.colliderect(ui.controls.scroll.viewport):
            return
        if review:
            ui.backing(control, resting=0.06)
        kind = "Practice" if game.practice else game.rules.capitalize()
        ui.row_text(
            rect, wording.ending(game), f"{kind} · {_local_time(game.played_at)}", rect.width - ui.px(112)
        )
        if game.reaction_ms:
            at = (rect.right - ui.px(12), rect.centery)
            ui.text(f"{seconds_text(game.reaction_ms)} a card", at, SMALL, MUTED, "right")
        ui.backing(delete, resting=0)
        ui.icon("trash", corner.center, 20, MUTED)


def _local_time(stamp: str) -> str:
    try:
        time = datetime.datetime.fromisoformat(stamp).astimezone()
    except (ValueError, OverflowError, OSError):
        return stamp
    return f"{time.day} {time:%b %Y, %H:%M}"
