"""The settings and the house rules."""

from collections.abc import Mapping

from speed_env.painter.theme import MUTED, SMALL
from speed_play.storage.settings import HOUSE_RULES, ROUNDS_OFFERED, Settings
from speed_play.window.screens.base import Page
from speed_play.window.ui.widgets import Column, Option, Ui


class SettingsScreen(Page):
    title = "Settings"

    def draw_body(self, ui: Ui, column: Column) -> None:
        app = self.app

        def switch(setting: str, label: str, note: str) -> None:
            is_on = getattr(app.settings, setting)
            ui.switch(column.take(54, 2), label, note, is_on, lambda is_on: app.change(**{setting: is_on}))

        def choice(setting: str, label: str, note: str, labels: Mapping[object, str]) -> None:
            options = [Option(*each) for each in labels.items()]
            words = column.take(54, 2)
            if ui.is_narrow:
                ui.row_text(words, label, note, words.width - ui.px(12))
                row = column.take(44, 8).inflate(-2 * ui.px(12), 0)
            else:
                row = words.move_to(size=(ui.px(320), ui.px(44)))
                row.midright = (words.right - ui.px(12), words.centery)
                ui.row_text(words, label, note, row.left - words.left - ui.px(16))
            chosen = getattr(app.settings, setting)
            ui.choice(row, label, options, chosen, lambda value: app.change(**{setting: value}))

        column.heading("Playing")
        choice(
            "tap_style",
            "Tap style",
            "Auto: Choose in classic, One tap in quick",
            {None: "Auto", "choose": "Choose", "one_tap": "One tap"},
        )
        switch("highlights", "Highlights", "Cards that fit rise, with a gold outline")
        switch("strict", "Strict", "A wrong card locks that hand for a moment")
        column.take(8)
        column.heading("Look and sound")
        switch("sound", "Sound", "M switches it at any time")
        switch("four_colour", "Four-colour deck", "Blue diamonds and green clubs")
        switch("reduced_motion", "Reduced motion", "Cards change places without flying")
        ui.switch(
            column.take(54, 10),
            "Full screen",
            "F11 switches it at any time",
            app.is_full_screen,
            app.set_full_screen,
        )
        column.heading("House rules")
        column.paragraph(
            "They begin with the next game. A game with any of these sets no best time.", SMALL, MUTED, 6
        )
        switch("wrap", "King and ace are neighbours", "On in both rule sets")
        choice(
            "rounds_to_win",
            "Rounds to win",
            "Usually 2 in classic and 1 in quick",
            {None: "Usual", **{rounds: str(rounds) for rounds in ROUNDS_OFFERED}},
        )
        choice(
            "flip_pause_ms",
            "Pause before a flip",
            "Usually 1.5 s in classic and 0.7 s in quick",
            {None: "Usual", 300: "0.3 s", 700: "0.7 s", 1_500: "1.5 s", 3_000: "3 s"},
        )
        column.take(6)
        usual = Settings().model_dump(include=set(HOUSE_RULES) - {"same_rank"})
        ui.button(
            column.take(46).inflate(-2 * ui.px(12), 0), "Reset the house rules", lambda: app.change(**usual)
        )
