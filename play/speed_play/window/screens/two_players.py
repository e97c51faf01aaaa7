"""Who sits where, and who is slowed, before two people play."""

import functools

from speed_env.painter.theme import MUTED, SMALL
from speed_env.support.clock_text import seconds_text
from speed_play.storage import profiles
from speed_play.storage.saved_games import UNNAMED
from speed_play.window.app import App
from speed_play.window.game_options import duel_of, free_game
from speed_play.window.screens.base import Page
from speed_play.window.screens.profiles import NameDialog, ask_for_new_profile
from speed_play.window.ui.widgets import Column, Option, Ui, split

_HANDICAPS = [Option(ms, seconds_text(ms)) for ms in (250, 500, 1_000, 2_000, 3_000)]
_FAR_SEATS: list[Option[bool | None]] = [
    Option(None, "Auto"),
    Option(True, "Upright"),
    Option(False, "Upside down"),
]


class TwoPlayersScreen(Page):
    title = "Two players"
    width = 560

    def __init__(self, app: App) -> None:
        super().__init__(app)
        self._change()

    def _change(self, **settings: object) -> None:
        self.app.change(**settings)
        self._others = [each for each in profiles.all_profiles() if each.folder != self.app.profile.folder]
        self._names = duel_of(self.app).names

    def _rename(self) -> None:
        rename = NameDialog(
            self.app, "Your name", self.app.profile, lambda name: self._change(profile_name=name)
        )
        self.app.open(rename)

    def _add(self) -> None:
        ask_for_new_profile(self.app, lambda new: self._change(far_profile=profiles.number_of(new.folder)))

    def draw_head(self, ui: Ui, column: Column) -> None:
        app = self.app
        ui.button(column.take(56, 4), "Start", lambda: app.start(free_game(app, True)), "play", primary=True)

    def draw_body(self, ui: Ui, column: Column) -> None:
        settings, change = self.app.settings, self._change
        if wins := self.app.scores.get(self._names):
            forget = functools.partial(self.app.scores.pop, self._names)
            ui.button(
                column.take(44, 8), f"Reset the score, {wins[0]}–{wins[1]}", forget, "flip", name="Reset"
            )
        column.caption("At the bottom, with the keys 1 to 5")
        ui.button(column.take(44, 8), self._names[0], self._rename, "person", name="Your name")
        column.caption("At the top, with the keys 6 to 0")
        people = [
            (None, UNNAMED[1]),
            *((profiles.number_of(each.folder), each.name) for each in self._others),
        ]
        cells = [cell for _ in range(len(people) // 2 + 1) for cell in split(column.take(44, 6), 2, ui.px(6))]
        for (number, name), cell in zip(people, cells, strict=False):
            ui.row(
                cell, f"Top: {name}", functools.partial(change, far_profile=number), name == self._names[1]
            )
            ui.row_text(cell, name, "", cell.width - ui.px(50))
        ui.button(cells[len(people)], "New profile", self._add, "plus")
        column.take(4)
        column.caption("A handicap for")
        labels = {None: "Nobody", 0: self._names[0], 1: self._names[1]}
        seats = [Option(*each) for each in labels.items()]
        ui.choice(
            column.take(44, 6), "Handicap", seats, settings.slowed_seat, lambda at: change(slowed_seat=at)
        )
        if settings.slowed_seat is not None:
            ui.choice(
                column.take(44, 6), "By", _HANDICAPS, settings.handicap_ms, lambda ms: change(handicap_ms=ms)
            )
            column.paragraph(
                "Each of their cards takes that long to land, and can be beaten to it.", SMALL, MUTED
            )
        column.caption("The top player’s cards")
        upright = settings.far_seat_upright
        ui.choice(column.take(44, 6), "Far seat", _FAR_SEATS, upright, lambda on: change(far_seat_upright=on))
        column.paragraph("Auto turns them upside down on a touch screen.", SMALL, MUTED)
