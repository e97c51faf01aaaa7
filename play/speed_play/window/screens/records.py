"""Games played and won and best times, with tabs for progress and for the saved games."""

import itertools

from pygame import Rect

from speed_env.painter.theme import (
    BODY,
    CAPTION,
    GOLD,
    LABEL,
    MUTED,
    SMALL,
    TEXT,
    TITLE,
    Colour,
    Style,
    faded,
)
from speed_play.coach.wording import opponent_in_records, standing_figures, time_text
from speed_play.storage.opponents import LEVELS, level_bot
from speed_play.storage.records import Contest, Standing, counted_games, standings
from speed_play.window.app import App
from speed_play.window.screens.base import Page
from speed_play.window.screens.progress import Progress
from speed_play.window.screens.saved_games import SavedGames
from speed_play.window.ui.widgets import Column, Option, Ui, split

_TABS = (Option("results", "Results"), Option("progress", "Progress"), Option("games", "Games"))


class RecordsScreen(Page):
    title = "Records"

    def __init__(self, app: App) -> None:
        super().__init__(app)
        self._tab = _TABS[0].value
        self.controls.focus = "Back"
        self._read_records()

    def _read_records(self) -> None:
        self._games = self.app.records.games()
        self._standings, self._overall = standings(self._games), Standing()
        for game in counted_games(self._games):
            # A round under same rank is quicker, and no match for the others.
            self._overall.count(game._replace(is_standard=False) if game.same_rank else game)
        self._progress: Progress | None = None
        self._kept_games: SavedGames | None = None

    def _turn_to(self, tab: str) -> None:
        self._tab, self.controls.scroll.offset = tab, 0

    def draw_head(self, ui: Ui, column: Column) -> None:
        beside_title = Rect(0, column.area.top, ui.px(330), ui.px(44)).move_to(right=column.area.right)
        ui.choice(
            column.take(44, 8) if ui.is_narrow else beside_title, "Show", _TABS, self._tab, self._turn_to
        )

    def draw_body(self, ui: Ui, column: Column) -> None:
        if self._tab == "progress":
            self._progress = self._progress or Progress(counted_games(self._games))
            self._progress.draw(ui, column)
        elif self._tab == "games":
            self._kept_games = self._kept_games or SavedGames(self.app, self._games, self._read_records)
            self._kept_games.draw(ui, column)
        else:
            self._draw_results(ui, column)

    def _draw_results(self, ui: Ui, column: Column) -> None:
        played, won, _ = standing_figures(self._overall)
        figures = {"Played": played, "Won": won, "Fastest round": time_text(self._overall.fastest_round_ms)}
        for caption, cell in zip(figures, split(column.take(80, 10), 3, ui.px(8)), strict=True):
            ui.figure(cell, figures[caption], caption, TITLE)
        for same_rank, rule_set in itertools.product((False, True), ("quick", "classic")):
            self._draw_rule_set(ui, column, rule_set, same_rank)
        column.paragraph(
            "Practice games are left out here, and listed under Games. A best time needs a win, with no "
            "chosen deal and no house rule but same rank. All of this stays on this device.",
            SMALL,
            MUTED,
        )

    def _draw_rule_set(self, ui: Ui, column: Column, rule_set: str, same_rank: bool) -> None:
        met = [
            each.opponent for each in self._standings if (each.rules, each.same_rank) == (rule_set, same_rank)
        ]
        if same_rank and not met:
            return
        names = {level_bot(level, rule_set): level.capitalize() for level in LEVELS}
        names |= {opponent: opponent_in_records(str(opponent)) for opponent in met if opponent not in names}
        head = column.take(40)
        title = f"{rule_set.capitalize()}, same rank" if same_rank else rule_set.capitalize()
        ui.text(title, (head.left + ui.px(10), head.centery), LABEL._replace(weight="Bold"), GOLD)
        self._cells(ui, head, ["Played", "Won", "Best time"], CAPTION, MUTED)
        for place, (opponent, label) in enumerate(names.items()):
            row, standing = (
                column.take(38),
                self._standings.get(Contest(rule_set, opponent, same_rank), Standing()),
            )
            if not row.colliderect(ui.rect):
                continue
            if place % 2 == 0:
                ui.box(row, faded(TEXT, 0.05), 8)
            ui.text(label, (row.left + ui.px(10), row.centery), LABEL, width=round(row.width * 0.56))
            self._cells(ui, row, standing_figures(standing), BODY, TEXT if standing.played else MUTED)
        column.take(10)

    def _cells(self, ui: Ui, row: Rect, texts: list[str], style: Style, colour: Colour) -> None:
        for text, share in zip(texts, (0.67, 0.79, 0.98), strict=True):
            ui.text(text, (row.left + row.width * share, row.centery), style, colour, "right")
