"""The screen of a game: its beginning and its end, pauses, shortcuts and buttons."""

import dataclasses
import functools
from collections.abc import Callable

from pygame import Rect

from speed_env.painter.layout import lay_out
from speed_env.painter.motion import Motion, ease_out
from speed_play.storage.records import Standing, standings
from speed_play.storage.saved_games import SavedGame
from speed_play.window.app import App
from speed_play.window.footage import Footage
from speed_play.window.screens.base import AppScreen
from speed_play.window.screens.help import HelpScreen
from speed_play.window.screens.opponents import OpponentsScreen
from speed_play.window.screens.review import ReviewScreen
from speed_play.window.screens.viewer import ViewerScreen
from speed_play.window.table.game import GameOptions, WindowGame
from speed_play.window.table.play_area import PlayArea
from speed_play.window.table.result import Result, draw_result, result_of
from speed_play.window.table.toolbar import draw_bars
from speed_play.window.table.waiting import draw_wait
from speed_play.window.ui.controls import Action
from speed_play.window.ui.input import Pointer
from speed_play.window.ui.widgets import Tool, Ui
from speed_play.window.warm_up import warm_up

_RESULT_SLIDES_MS = 220
_LATE_TAP_MS = 350
"""A tap this soon after the last card was meant for the table, not for the button that now lies there."""
_WAIT_IS_SHOWN_MS = 200


class TableScreen(AppScreen):
    repeats_arrows = False

    def __init__(
        self, app: App, options: GameOptions, new_game: Action, open_menu: Callable[["TableScreen"], object]
    ) -> None:
        super().__init__(app)
        self.options = options
        self.area: PlayArea | None = None
        """None while the game is being made."""
        self.is_paused = False
        self.motion = Motion()
        self.result: Result | None = None
        self._new_game, self._open_menu = new_game, functools.partial(open_menu, self)
        self._result_began_ms = 0.0
        self._is_changing_opponent = False
        self._saved: SavedGame | None = None
        app.work(self._make_game, self._begin, self._cannot_begin)

    @property
    def game(self) -> WindowGame | None:
        return self.area.game if self.area else None

    @property
    def can_resume(self) -> bool:
        return self.game is None or self.game.can_resume

    @property
    def _is_live(self) -> bool:
        return bool(self.game and self.game.is_running and not (self.is_paused or self._is_changing_opponent))

    @property
    def is_moving(self) -> bool:
        if self.game is None:
            return self.motion.now_ms < 2 * _WAIT_IS_SHOWN_MS
        return self._is_live or self.motion.is_moving

    # Beginning and ending

    def _make_game(self) -> WindowGame:
        warm_up()
        opponent = self.options.opponent
        if opponent and opponent.is_even:
            self.app.coach.wait()
            opponent = self.app.coach.paced(opponent)
        return WindowGame(dataclasses.replace(self.options, opponent=opponent))

    def _begin(self, game: WindowGame) -> None:
        if self not in self.app.screens:
            game.match.close()
            return
        self.area, self.is_paused = PlayArea(self.app, game, self.motion), not self.app.has_focus

    def _cannot_begin(self, why: str) -> None:
        self.app.notices.show(f"The game could not start. {why}")
        self.leave()

    def closed(self) -> None:
        if self.area:
            if self._saved is None and self.area.has_played:
                self.app.save_game(*self.area.game.to_store(), ())
            self.area.game.match.close()

    def _show_result(self, area: PlayArea) -> None:
        record, before = None, Standing()
        if not self.can_resume:
            self._saved, record = area.game.to_store()
            earlier = self.app.records.games() if record else []
            if record:
                before = standings(earlier).get((record.rules, record.opponent), before)
            self.app.save_game(self._saved, record, earlier)
        self.result, self._result_began_ms = result_of(area.game, record, before), self.motion.now_ms
        self.motion.keep_busy(_RESULT_SLIDES_MS)
        area.let_go()
        area.hints.moves.clear()
        self.controls.focus = None

    def _next_round(self) -> None:
        if self.game:
            self.game.next_round()
        self.result, self.is_paused, self.controls.focus = None, False, None

    def _watch_again(self) -> None:
        def show(footage: Footage) -> None:
            if self.app.top is self:
                self.app.open(ViewerScreen(self.app, footage))

        if self.game:
            self.app.work(functools.partial(Footage.of, self.game.match.replay(), self.game.names), show)

    def _review(self) -> None:
        if self._saved:
            self.app.open(ReviewScreen(self.app, self._saved))

    # Time

    def update(self, elapsed_ms: float) -> None:
        self.motion.advance(elapsed_ms)
        if self.game is None:
            return
        if self.game.opponent and self.game.opponent != self.app.opponent and self.can_resume:
            self._change_opponent(self.game)
        if self._is_live:
            self.game.advance(elapsed_ms)
        self._follow()

    def after_input(self) -> None:
        if self.game and not self._is_changing_opponent:
            self.game.land()
            self._follow()

    def _change_opponent(self, game: WindowGame) -> None:
        """The clock waits, since the new player may take a while to load."""

        def done(_: object) -> None:
            self._is_changing_opponent = False

        def failed(why: str) -> None:
            self.app.notices.show(f"The opponent was not changed. {why}")
            self.app.choose(game.opponent or chosen)
            done(None)

        if not self._is_changing_opponent:
            self._is_changing_opponent, chosen = True, self.app.opponent
            self.app.work(lambda: game.change_opponent(chosen.ready()), done, failed)

    def _follow(self) -> None:
        if self.area:
            self.area.follow()
            if not self.area.game.is_running and self.result is None:
                self._show_result(self.area)

    def _switch_pause(self) -> None:
        if self.is_paused:
            self.is_paused = False
        else:
            self.interrupted()

    def interrupted(self) -> None:
        if self.game and self.game.is_running:
            self.covered()
            self.is_paused = True

    def covered(self) -> None:
        super().covered()
        if self.area:
            self.area.let_go()
        if self.game and self._is_live:
            self.after_input()
            self.game.pauses_ms.append(self.game.table.now_ms)

    # Input

    def key(self, key: str) -> None:
        shortcuts: dict[str, Action] = {
            "escape": self._open_menu,
            "f1": self._open_help,
            "h": self._hint,
            "l": self._open_levels,
            "n": self._new_game,
            "p": self._switch_pause,
        }
        if self.result and not self.can_resume:
            shortcuts |= {"r": self._review, "w": self._watch_again}
        # The arrows play cards, so one pressed just after the last card must not move the result's focus.
        is_for_buttons = self.controls.shows_focus or (self.result and key not in ("left", "right"))
        if key in shortcuts:
            shortcuts[key]()
        elif key in ("tab", "shift tab") or (
            is_for_buttons and (key in ("enter", "space") or not self._is_live)
        ):
            self.controls.key(key)
        elif self.area and self._is_live:
            self.area.key(key)
        elif key in ("enter", "space"):
            self.is_paused = False

    def point(self, pointer: Pointer) -> None:
        if self.result and self.motion.now_ms - self._result_began_ms < _LATE_TAP_MS:
            return
        is_dragging = pointer.phase != "down" and self.area and self.area.hands.is_holding(pointer)
        if (is_dragging or not self.controls.point(pointer)) and self.area and self._is_live:
            self.area.point(pointer)

    def _hint(self) -> None:
        if self.area and self.area.game.is_running and not self._is_changing_opponent:
            self.area.hint()

    def _open_help(self) -> None:
        self.app.open(HelpScreen(self.app, self.options))

    def _open_levels(self) -> None:
        if self.options.opponent:
            self.app.open(OpponentsScreen(self.app, self.options.rule_set))

    # Drawing

    def draw(self, ui: Ui) -> None:
        ui.felt()
        score, room = draw_bars(ui, *self._tools())
        if self.area is None:
            if self.motion.now_ms >= _WAIT_IS_SHOWN_MS:
                draw_wait(ui, room)
            return
        layout, mouse = lay_out(room), self.controls.mouse if self._is_live else None
        scene = self.area.draw(ui, score, layout, mouse, self.is_paused)
        if self.result:
            age = (self.motion.now_ms - self._result_began_ms) / _RESULT_SLIDES_MS
            shown = 1 if scene.reduced_motion else ease_out(age)
            draw_result(ui, room, self.result, self._result_buttons(), shown, scene.far_seat_upside_down)
        elif self.is_paused and 1 not in scene.messages:  # The far seat's message would lie under it.
            height = min(ui.px(42), layout.card_width * (0.55 if layout.is_upright else 0.34))
            button = Rect(0, 0, ui.px(190), height).move_to(center=layout.messages[1])
            ui.button(button, "Paused: resume", self._switch_pause, "play", primary=True)

    def _tools(self) -> tuple[list[Tool], list[Tool]]:
        sound = ("sound", "Sound") if self.app.settings.sound else ("mute", "Muted")
        pause = ("play", "Resume") if self.is_paused else ("pause", "Pause")
        left = [
            Tool("Menu", "menu", self._open_menu),
            Tool("New game", "flip", self._new_game, "New"),
            *([Tool("Level", "level", self._open_levels)] if self.options.opponent else []),
            Tool("Help", "help", self._open_help),
        ]
        right = [
            Tool("Sound", sound[0], self.app.switch_sound, sound[1]),
            Tool("Hint", "hint", self._hint),
            Tool("Pause", pause[0], self._switch_pause, pause[1], self.is_paused),
        ]
        return left, right

    def _result_buttons(self) -> list[Tool]:
        if self.can_resume:
            return [Tool("Next round", "play", self._next_round)]
        return [
            Tool("Play again", "play", self._new_game),
            Tool("Review", "chart", self._review),
            Tool("Watch replay", "step_back", self._watch_again, "Replay"),
            Tool("To the menu", "menu", self._open_menu, "Menu"),
        ]
