"""The settings and the house rules."""

from collections.abc import Sequence

from speed_env.painter.theme import MUTED, SMALL
from speed_play.storage.settings import CHOICES, HOUSE_RULES, Settings
from speed_play.window.screens.base import Page
from speed_play.window.ui.widgets import Column, Option, Ui


class SettingsScreen(Page):
    title = "Settings"

    def draw_body(self, ui: Ui, column: Column) -> None:
        app = self.app

        def switch(setting: str, label: str, note: str) -> None:
            is_on = getattr(app.settings, setting)
            ui.switch(column.take(54, 2), label, note, is_on, lambda is_on: app.change(**{setting: is_on}))

        def choice(setting: str, label: str, note: str, labels: Sequence[str]) -> None:
            options = [Option(value, text) for value, text in zip(CHOICES[setting], labels, strict=True)]
            words = column.take(54, 2)
            if ui.is_narrow:
                ui.row_text(words, label, note, words.width - ui.px(12))
                row = column.take(44, 8).inflate(-2 * ui.px(12), 0)
            else:
                row = words.move_to(size=(ui.px(320), ui.px(44)))
                row.midright = (words.right - ui.px(12), words.centery)
                ui.row_text(words, label, note, row.left - words.left - ui.px(16))
            ui.choice(
                row,
                label,
                options,
                getattr(app.settings, setting),
                lambda value: app.change(**{setting: value}),
            )

        column.heading("Playing")
        choice(
            "tap_style",
            "Tap style",
            "Auto: Choose in classic, One tap in quick",
            ("Auto", "Choose", "One tap"),
        )
        switch("highlights", "Highlights", "Cards that fit rise, with a gold outline")
        switch("strict", "Strict", "A wrong card locks that hand for a moment")
        switch("far_seat_upright", "Far seat upright", "For two players side by side at a laptop")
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
            "They begin with the next game. A game with house rules sets no best time.", SMALL, MUTED, 6
        )
        switch("wrap", "King and ace are neighbours", "On in both rule sets")
        switch("same_rank", "Same rank fits", "A seven may also go on a seven")
        choice(
            "rounds_to_win",
            "Rounds to win",
            "Usually 2 in classic and 1 in quick",
            ("Usual", "1", "2", "3", "5"),
        )
        choice(
            "flip_pause_ms",
            "Pause before a flip",
            "Usually 1.5 s in classic and 0.7 s in quick",
            ("Usual", "0.3 s", "0.7 s", "1.5 s", "3 s"),
        )
        choice(
            "hold_limit_ms",
            "Hold limit",
            "How long the computer may hold a card",
            ("5 s", "3 s", "10 s", "30 s"),
        )
        column.take(6)
        usual = {name: getattr(Settings(), name) for name in HOUSE_RULES}
        ui.button(
            column.take(46).inflate(-2 * ui.px(12), 0), "Reset the house rules", lambda: app.change(**usual)
        )
