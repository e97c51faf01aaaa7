"""Games played and won and best times, with tabs for progress and for the saved games."""

from pygame import Rect

from speed_agents.policy import split_spelling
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
from speed_env.reflexes import NAMED
from speed_env.rules import PRESETS
from speed_play.coach.wording import standing_figures
from speed_play.storage.opponents import LEVELS, level_bot, short_name, speed_text
from speed_play.storage.records import Standing, counted_games, standings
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
            self._overall.count(game)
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
            self._progress = self._progress or Progress(self.app, counted_games(self._games))
            self._progress.draw(ui, column, self.app.coach.even_ms[self.app.settings.rules])
        elif self._tab == "games":
            self._kept_games = self._kept_games or SavedGames(self.app, self._games, self._read_records)
            self._kept_games.draw(ui, column)
        else:
            self._draw_results(ui, column)

    def _draw_results(self, ui: Ui, column: Column) -> None:
        played, won, _, fastest_round = standing_figures(self._overall)
        figures = {"Played": played, "Won": won, "Fastest round": fastest_round}
        for caption, cell in zip(figures, split(column.take(80, 10), 3, ui.px(8)), strict=True):
            ui.figure(cell, figures[caption], caption, TITLE)
        for rule_set in sorted(PRESETS, reverse=True):
            self._draw_rule_set(ui, column, rule_set)
        column.paragraph(
            "Practice games are left out here, and listed under Games. A best time needs a win, with no "
            "house rules and no chosen deal. All of this stays on this device.",
            SMALL,
            MUTED,
        )

    def _draw_rule_set(self, ui: Ui, column: Column, rule_set: str) -> None:
        names = {level_bot(level, rule_set): level.capitalize() for level in LEVELS}
        for rules, opponent in self._standings:
            if rules == rule_set and opponent not in names:
                name, reflexes = split_spelling(str(opponent))
                speed = speed_text(reflexes or NAMED.get(name))
                names[opponent] = f"{short_name(name)} {speed}".strip()
        head = column.take(40)
        ui.text(
            rule_set.capitalize(), (head.left + ui.px(10), head.centery), LABEL._replace(weight="Bold"), GOLD
        )
        headings = ["Played", "Won", "Best time", "Round" if ui.is_narrow else "Fastest round"]
        self._cells(ui, head, headings, CAPTION, MUTED)
        for place, (opponent, label) in enumerate(names.items()):
            row, standing = column.take(38), self._standings.get((rule_set, opponent), Standing())
            if not row.colliderect(ui.rect):
                continue
            if place % 2 == 0:
                ui.box(row, faded(TEXT, 0.05), 8)
            ui.text(label, (row.left + ui.px(10), row.centery), LABEL, width=round(row.width * 0.33))
            self._cells(ui, row, standing_figures(standing), BODY, TEXT if standing.played else MUTED)
        column.take(10)

    def _cells(self, ui: Ui, row: Rect, texts: list[str], style: Style, colour: Colour) -> None:
        for text, share in zip(texts, (0.48, 0.61, 0.8, 0.98), strict=True):
            ui.text(text, (row.left + row.width * share, row.centery), style, colour, "right")
