"""The title, which is also the menu that opens over a game."""

import functools
from collections.abc import Callable

from pygame import Rect, Surface, Vector2

from speed_env.painter import cards, shapes
from speed_env.painter.cache import drawn_once
from speed_env.painter.fonts import lettering
from speed_env.painter.motion import ease_out
from speed_env.painter.theme import BLACK, CAPTION, DISPLAY, GOLD, LABEL, MUTED, NIGHT, TEXT, TITLE_FAN, faded
from speed_env.rules import PRESETS, Rules
from speed_env.support.shell import speed_command
from speed_play.coach.daily import today
from speed_play.coach.wording import PHRASES, length_text
from speed_play.storage.database import is_deleted
from speed_play.storage.deals import daily_seed
from speed_play.storage.opponents import EVEN, LEVELS, Opponent
from speed_play.window.app import App
from speed_play.window.game_options import GameOptions, free_game, guided_game
from speed_play.window.screens.base import Answer, AppScreen, Dialog, confirm
from speed_play.window.screens.daily import offer_daily_deal
from speed_play.window.screens.help import HelpScreen
from speed_play.window.screens.ladder import LadderScreen
from speed_play.window.screens.opponents import OpponentsScreen
from speed_play.window.screens.profiles import ProfilesScreen
from speed_play.window.screens.records import RecordsScreen
from speed_play.window.screens.settings import SettingsScreen
from speed_play.window.screens.table import TableScreen
from speed_play.window.screens.two_players import TwoPlayersScreen
from speed_play.window.screens.watching import WatchDialog
from speed_play.window.ui.screen import Screen
from speed_play.window.ui.widgets import Column, Option, Tool, Ui, split

_FAN_OPENS_MS = 450
_PANEL = (400, 624)


def _friends_text() -> str:
    return (
        f"To race a friend on another device, run “{speed_command('serve', '--lan')}” in a terminal. "
        "It shows a link and a QR code that anyone on your Wi-Fi can open. "
        f"To take the game with you, “{speed_command('page')}” writes it as one web page."
    )


def start_game(app: App, options: GameOptions) -> None:
    if is_deleted(app.records.folder):
        while len(app.screens) > 1:
            app.close(app.top)
        app.leave_deleted_profile()
        return
    table = functools.partial(TableScreen, app, options, lambda table: app.open(MenuScreen(app, table)))
    _after_leaving_the_table(app, "New game", table)


def _after_leaving_the_table(app: App, answer: str, make_screen: Callable[[], Screen]) -> None:
    def go_on() -> None:
        if len(app.screens) > 1:
            app.close(app.screens[1])
        app.open(make_screen())

    table = next((each for each in app.screens if isinstance(each, TableScreen) and each.is_under_way), None)
    if table is None:
        go_on()
        return
    text = PHRASES.leaving_the_daily if table.options.is_first_daily_try else PHRASES.leaving
    confirm(app, "Leave this game?", text, Answer(answer, go_on), no="Keep playing")


class MenuScreen(AppScreen):
    def __init__(self, app: App, table: TableScreen | None = None) -> None:
        super().__init__(app)
        self._table = table
        self._age_ms = float(_FAN_OPENS_MS if table or app.settings.reduced_motion else 0)

    @property
    def is_moving(self) -> bool:
        return self._age_ms < _FAN_OPENS_MS

    def update(self, elapsed_ms: float) -> None:
        self._age_ms += elapsed_ms

    def key(self, key: str) -> None:
        if key == "f1":
            self._open_help()
        elif key != "escape" or self._table:  # One Escape too many must not end the program.
            super().key(key)

    def _open_help(self) -> None:
        self.app.open(
            HelpScreen(self.app, self._table.options if self._table and self._table.can_resume else None)
        )

    def draw(self, ui: Ui) -> None:
        ui.felt()
        panel = Rect(0, 0, ui.px(_PANEL[0]), ui.px(_PANEL[1]))
        if ui.rect.width < ui.px(840):
            hero = Rect(0, 0, panel.width, ui.px(180))
            hero.midtop = (ui.rect.centerx, (ui.rect.height - hero.height - panel.height) // 2)
            panel.midtop = hero.midbottom
        else:
            spare = min(ui.rect.width - panel.width - ui.px(60), ui.px(600))
            hero = Rect((ui.rect.width - spare - panel.width - ui.px(20)) // 2, 0, spare, ui.px(460))
            hero.centery = ui.rect.centery
            panel.midleft = (hero.right + ui.px(10), hero.centery)
        self._draw_hero(ui, hero)
        ui.panel(panel)
        self._draw_choices(ui, Column(ui, panel.inflate(-2 * ui.px(22), -2 * ui.px(16))))

    def _draw_hero(self, ui: Ui, area: Rect) -> None:
        size = min(area.height / 304, area.width / 370)
        area = Rect(0, 0, area.width, 304 * size).move_to(center=area.center)
        opened = round(ease_out(self._age_ms / _FAN_OPENS_MS) * 24) / 24
        width = round(88 * size)
        pivot = Vector2(area.centerx, area.top + 78 * size + 3 * width)
        for place, card in enumerate(TITLE_FAN):
            degrees = (place - 2) * 10.5 * opened
            picture = _fanned(card, width, -degrees, self.app.settings.four_colour)
            centre = pivot + Vector2(0, -3 * width).rotate(degrees)
            ui.place(picture, (centre.x, centre.y))
        style = DISPLAY._replace(size=DISPLAY.size * 0.92 * size / ui.scale)
        y = area.top + 210 * size
        ui.place(lettering("Speed", ui.px(style.size), style.weight, NIGHT), (area.centerx, y + 4 * size))
        ui.text("Speed", (area.centerx, y), style, GOLD, "centre")
        ui.text(PHRASES.tagline, (area.centerx, y + 68 * size), LABEL, TEXT, "centre")

    def _draw_choices(self, ui: Ui, column: Column) -> None:
        app, settings, opponent = self.app, self.app.settings, self.app.opponent
        table = self._table if self._table and self._table.can_resume else None
        profiles = functools.partial(_after_leaving_the_table, app, "Profiles", lambda: ProfilesScreen(app))
        ui.button(column.take(38, 4), app.profile.name, profiles, "person", name="Profiles")
        self._draw_rules(ui, column, "Rules for the next game" if table else "Rules")
        column.caption("Opponent, and its time for a card")
        levels = [
            Option(each.source, each.label, each.pace_text(settings.rules))
            for each in map(Opponent, (*LEVELS, EVEN))
        ]
        level = opponent.source if opponent.is_level and opponent == opponent.at() else ""
        ui.choice(column.take(54, 6), "Level", levels, level, lambda level: app.choose(Opponent(level)))
        speed = opponent.pace_text(settings.rules)
        chosen = f"{opponent.label} at {speed}" if speed else opponent.label
        other = "More opponents and speeds" if level else chosen
        row = column.take(42, 14)
        more = functools.partial(OpponentsScreen, app, settings.rules)
        ui.button(row, other, lambda: app.open(more()), "level" if level else "check", name="More opponents")
        if not level:
            ui.box(row, TEXT, 11, 2)
        self._draw_games(ui, column, table)
        ui.box(column.take(1, 8), faded(TEXT, 0.12))
        ui.tools(
            column.take(54),
            [
                Tool("How to play", "help", self._open_help, "Help"),
                Tool("Watch", "play", lambda: app.open(WatchDialog(app))),
                Tool(
                    "Friends",
                    "people",
                    lambda: app.open(Dialog(app, "Phones and friends", _friends_text(), [Answer("OK")])),
                ),
                Tool("Records", "trophy", lambda: app.open(RecordsScreen(app))),
                Tool("Settings", "settings", lambda: app.open(SettingsScreen(app))),
                Tool("Quit", "close", app.quit),
            ],
        )

    def _draw_rules(self, ui: Ui, column: Column, caption: str) -> None:
        app, settings = self.app, self.app.settings
        has_house_rules = Rules.preset(settings.house_rules(), same_rank=False) != PRESETS[settings.rules]
        column.caption(f"{caption}, with house rules" if has_house_rules else caption)
        rule_sets = [
            Option(name, name.capitalize(), length_text(settings.house_rules(name)))
            for name in ("quick", "classic")
        ]
        ui.choice(
            column.take(54, 4), "Rules", rule_sets, settings.rules, lambda rules: app.change(rules=rules)
        )
        taps = "" if settings.tap_style else getattr(PHRASES, f"{settings.rules}_taps")
        for line in (getattr(PHRASES, settings.rules), taps):
            ui.text(line, column.take(18, 1).center, CAPTION, MUTED, "centre")
        row = column.take(40, 4)
        ui.switch(row, "Same rank fits: 7 on 7", "", settings.same_rank, lambda on: app.change(same_rank=on))

    def _draw_games(self, ui: Ui, column: Column, table: TableScreen | None) -> None:
        app = self.app
        first = column.take(58, 8)
        ladder, daily = split(column.take(46, 8), 2, ui.px(8))
        other, two = split(column.take(46, 10), 2, ui.px(8))
        if table:
            ui.button(first, "Resume", self._resume, "play", primary=True)
        else:
            ui.button(first, "Play", lambda: app.start(free_game(app)), "play", primary=True)
        ui.button(ladder, "Ladder", lambda: app.open(LadderScreen(app)), "ladder")
        is_done = app.records.has_seen(daily_seed(today()))
        ui.button(daily, "Daily deal", lambda: offer_daily_deal(app), "check" if is_done else "calendar")
        if table:
            ui.button(other, "New game", lambda: app.start(free_game(app)), "flip")
        else:
            is_new = not app.settings.knows_the_game
            label = "New? Start here" if is_new else "Guided game"
            ui.button(other, label, lambda: app.start(guided_game()), "hint", name="Guided game")
            if is_new:
                ui.box(other, GOLD, 11, 2)
        ui.button(two, "Two players", lambda: app.open(TwoPlayersScreen(app)), "people")

    def _resume(self) -> None:
        if self._table:
            self._table.is_paused = False
        self.leave()


@drawn_once
def _fanned(card: int, width: int, degrees: float, four_colour: bool) -> Surface:
    face, blur = cards.face(card, width, four_colour), max(2, width // 14)
    picture = shapes.glow(face.size, cards.corner_radius(width), blur, faded(BLACK, 0.55)).copy()
    picture.blit(face, (blur, blur * 0.7))
    return cards.tilted(picture, degrees)
