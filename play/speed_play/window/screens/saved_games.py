"""The records screen's list of saved games, each of which opens its review."""

import datetime
import functools

from speed_env.painter.theme import BODY, HEADING, LABEL, MUTED, SMALL, TEXT
from speed_play.coach import wording
from speed_play.storage.records import REPLAYS_KEPT
from speed_play.storage.saved_games import SavedGame
from speed_play.window.app import App
from speed_play.window.screens.review import ReviewScreen
from speed_play.window.ui.controls import Control
from speed_play.window.ui.widgets import Column, Ui


class SavedGames:
    def __init__(self, app: App) -> None:
        self._app = app
        self._games = app.records.saved_games()[::-1]

    def _review(self, game: SavedGame) -> None:
        self._app.open(ReviewScreen(self._app, game))

    def draw(self, ui: Ui, column: Column) -> None:
        if not self._games:
            column.take(60)
            column.paragraph("No games yet", HEADING, TEXT, 6, "centre")
            column.paragraph(
                "Each game that you play is kept here, to review or watch.", BODY, MUTED, align="centre"
            )
            return
        for number, game in enumerate(self._games, 1):
            rect = column.take(54, 6)
            control = ui.register(Control(f"Game {number}", rect, functools.partial(self._review, game)))
            if not rect.colliderect(ui.controls.scroll.viewport):
                continue
            ui.backing(control, resting=0.06)
            note = f"{game.rules.capitalize()} · {_local_time(game.played_at)}"
            ui.row_text(rect, wording.ending(game), note, rect.width - ui.px(126))
            if game.reaction_ms:
                at = (rect.right - ui.px(36), rect.centery)
                ui.text(wording.duration(game.reaction_ms), at, LABEL, MUTED, "right")
            ui.icon("forward", (rect.right - ui.px(18), rect.centery), 18, MUTED)
        column.take(4)
        text = f"The last {REPLAYS_KEPT} games are kept, with your median reaction. Results stay for good."
        column.paragraph(text, SMALL, MUTED)


def _local_time(stamp: str) -> str:
    try:
        time = datetime.datetime.fromisoformat(stamp).astimezone()
    except (ValueError, OverflowError, OSError):
        return stamp
    return f"{time.day} {time:%b %Y, %H:%M}"
