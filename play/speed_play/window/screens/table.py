"""The screen of a game: its beginning and its end, pauses, shortcuts and buttons."""

import dataclasses
import functools
import math
from collections.abc import Callable

from speed_env.painter.layout import lay_out
from speed_env.painter.motion import Motion, ease_out
from speed_play.coach.warm_up import load_engine
from speed_play.common.gestures import GESTURES
from speed_play.storage.ladder import climbed, prize_for
from speed_play.window.app import App
from speed_play.window.game_options import GameOptions, following
from speed_play.window.screens.after_game import choices_after, next_rung
from speed_play.window.screens.base import AppScreen
from speed_play.window.screens.help import HelpScreen
from speed_play.window.screens.opponents import OpponentsScreen
from speed_play.window.table.flourishes import CONFETTI_MS, draw_confetti
from speed_play.window.table.game import WindowGame
from speed_play.window.table.play_area import Halt, PlayArea
from speed_play.window.table.result import Result, draw_result, result_of
from speed_play.window.table.toolbar import draw_bars, draw_table_button
from speed_play.window.table.waiting import draw_wait
from speed_play.window.ui.controls import Action
from speed_play.window.ui.input import Pointer
from speed_play.window.ui.widgets import Tool, Ui

_RESULT_SLIDES_MS = 220
_WAIT_IS_SHOWN_MS = 600
_COUNT_MS, _COUNTS = 600, 3
_KEYS = {"Review": "r", "Watch": "w"}


class TableScreen(AppScreen):
    repeats_arrows = False

    def __init__(self, app: App, options: GameOptions, open_menu: Callable[["TableScreen"], object]) -> None:
        super().__init__(app)
        if options.seed is not None and options.kind != "guided" and app.records.has_seen(options.seed):
            options = dataclasses.replace(options, is_repeat=True)
        duel = options.duel._replace(wins=app.scores.get(options.duel.names, (0, 0)))
        self.options = options if options.opponent else dataclasses.replace(options, duel=duel)
        self.area: PlayArea | None = None
        """None while the game is being made."""
        self.is_paused = False
        self._is_veiled = False
        """In a pause that the player did not ask for, which is therefore not held against them."""
        self._count_ms = 0.0
        """Two players wait that much longer, so that whoever clicked has no head start."""
        self.motion = Motion()
        self.result: Result | None = None
        self._open_menu = functools.partial(open_menu, self)
        self._result_began_ms = 0.0
        self._is_changing_opponent = False
        self._result_buttons: list[Tool] = []
        self._is_stored = self._is_seen = options.kind == "guided"  # That one is never kept.
        app.work(self._make_game, self._begin, self._cannot_begin)

    @property
    def game(self) -> WindowGame | None:
        return self.area.game if self.area else None

    @property
    def can_resume(self) -> bool:
        return self.game is None or self.game.can_resume

    @property
    def is_under_way(self) -> bool:
        """Whether leaving would throw anything away."""
        if self.game is None or not self.can_resume or self.options.kind == "guided":
            return False
        table, is_first_try = self.game.table, self.options.is_first_daily_try
        return bool(is_first_try or table.round or any(seat.cards_left < 20 for seat in table.seats))

    @property
    def _is_live(self) -> bool:
        is_held = self.is_paused or self._is_changing_opponent or self._count_ms
        return bool(self.game and self.game.is_running and not is_held)

    @property
    def _is_counting(self) -> bool:
        return bool(self._count_ms and not self.is_paused and self.app.top is self)

    @property
    def is_moving(self) -> bool:
        if self.game is None:
            return self.motion.now_ms < 2 * _WAIT_IS_SHOWN_MS
        return self._is_live or self._is_counting or self.motion.is_moving

    # Beginning and ending

    def _make_game(self) -> WindowGame:
        load_engine()
        opponent = self.options.opponent and self.app.coach.paced(self.options.opponent)
        return WindowGame(dataclasses.replace(self.options, opponent=opponent))

    def _begin(self, game: WindowGame) -> None:
        if self not in self.app.screens:
            game.match.close()
            return
        self.area = PlayArea(self.app, game, self.motion)
        if self.options.kind == "guided":
            self.app.change(knows_the_game=True)
        self._count_in(game)
        if self.options.start or not self.app.has_focus:
            self._pause(is_asked_for=self.options.start is not None)

    def _count_in(self, game: WindowGame) -> None:
        table = game.table
        has_own_count = table.rules.countdown and table.now_ms == table.round_started_ms
        self._count_ms = _COUNTS * _COUNT_MS if game.opponent is None and not has_own_count else 0

    def _cannot_begin(self, why: str) -> None:
        self.app.notices.show(f"The game could not start. {why}")
        self.leave()

    def closed(self) -> None:
        if self.area:
            if not self._is_stored and self.area.has_played:
                self.app.save_game(*self.area.game.to_store())
            self.area.game.match.close()

    def _new_game(self) -> None:
        self.app.start(following(self.app, self.options))

    def _show_result(self, area: PlayArea) -> None:
        app, record, earlier = self.app, None, []
        menu = Tool("To the menu", "menu", self._open_menu, "Menu")
        if self.can_resume:
            self._result_buttons = [Tool("Next round", "play", self._next_round)]
        elif self.options.kind == "guided":
            self._result_buttons = [next_rung(app, app.settings.rules, climbed(app.records.games())), menu]
        else:
            (saved, record), self._is_stored = area.game.to_store(), True
            earlier = app.records.games() if record else []
            app.save_game(saved, record)
            if record and climbed([record]) > climbed(earlier) and (prize := prize_for(climbed([record]))):
                app.change(**{prize.setting: prize.name})
            if area.game.opponent is None:
                app.scores[area.game.names] = area.game.duel.wins
            self._result_buttons = [*choices_after(app, area.game, saved, record, earlier), menu]
        self.result, self._result_began_ms = result_of(area.game, record, earlier), self.motion.now_ms
        self.motion.keep_busy(CONFETTI_MS if self.result.is_triumph else _RESULT_SLIDES_MS)
        if self.result.is_triumph:
            app.sound("best")
        area.let_go()
        area.hints.moves.clear()
        self.controls.focus = None

    def _next_round(self) -> None:
        if self.game:
            self.game.next_round()
            self._count_in(self.game)
        self.result, self.is_paused, self.controls.focus = None, False, None

    # Time

    def update(self, elapsed_ms: float) -> None:
        self.motion.advance(elapsed_ms)
        if self.game is None:
            return
        playing, chosen = self.game.opponent, self.app.opponent
        # Under quick rules the level Hard is not the bot `hard` of the command line.
        differs = playing and (playing, playing.is_level) != (chosen, chosen.is_level)
        if differs and self.options.can_change_opponent and self.can_resume:
            self._change_opponent(self.game)
        if self._is_live:
            self.game.advance(elapsed_ms)
        elif self._is_counting:
            self._count_down(elapsed_ms)
        self._follow()

    def _count_down(self, elapsed_ms: float) -> None:
        is_first, shown = self._count_ms == _COUNTS * _COUNT_MS, math.ceil(self._count_ms / _COUNT_MS)
        self._count_ms = max(self._count_ms - elapsed_ms, 0)
        if elapsed_ms and (is_first or math.ceil(self._count_ms / _COUNT_MS) != shown):
            self.app.sound("count" if self._count_ms else "go")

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
            self.app.work(lambda: game.change_opponent(self.app.coach.paced(chosen.ready())), done, failed)

    def _follow(self) -> None:
        if self.area:
            self.area.follow()
            if not self.area.game.is_running and self.result is None:
                self._show_result(self.area)

    def _switch_pause(self) -> None:
        if self.is_paused:
            self.is_paused = False
        else:
            self._pause(is_asked_for=True)

    def interrupted(self) -> None:
        self._pause(is_asked_for=False)

    def _pause(self, is_asked_for: bool) -> None:
        if self.game and self.game.is_running and not self.is_paused:
            self._is_veiled = not is_asked_for or bool(self._count_ms)
            self.covered(is_by_question=not is_asked_for)
            self.is_paused = True

    def covered(self, is_by_question: bool) -> None:
        super().covered(is_by_question)
        if self.area:
            self.area.let_go()
        if self.game and self._is_live:
            self.after_input()
            self.game.note_pause(is_asked_for=not is_by_question)
        if self.game and self.game.is_running:
            self._count_in(self.game)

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
        if self.result:
            shortcuts |= {
                _KEYS[each.name]: each.action for each in self._result_buttons if each.name in _KEYS
            }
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
        if self.result and self.motion.now_ms - self._result_began_ms < GESTURES.late_tap_ms:
            return
        if self.area and not self.area.has_played and self.app.is_touched:
            self.area.is_on_touch_screen = True
        is_dragging = pointer.phase != "down" and self.area and self.area.hands.is_holding(pointer)
        if (is_dragging or not self.controls.point(pointer)) and self.area and self._is_live:
            self.area.point(pointer)

    def _hint(self) -> None:
        if self.area and self.area.game.is_running and not (self._is_changing_opponent or self._is_counting):
            self._is_veiled = False
            self.area.hint()

    def _open_help(self) -> None:
        self.app.open(HelpScreen(self.app, self.options))

    def _open_levels(self) -> None:
        if self.options.can_change_opponent:
            self.app.open(OpponentsScreen(self.app, self.options.rule_set))

    # Drawing

    def draw(self, ui: Ui) -> None:
        ui.felt()
        score, room = draw_bars(ui, *self._tools())
        if self.area is None:
            if self.motion.now_ms >= _WAIT_IS_SHOWN_MS:
                draw_wait(ui, room)
            return
        game, halt = self.area.game, self._halt(self.area.game)
        if not (self._is_seen or (halt and halt.is_veiled)):
            self._is_seen = True
            self.app.note_seen(game.match.replay().deal.seed, None if game.opponent else game.names[1])
        layout, mouse = lay_out(room), self.controls.mouse if self._is_live else None
        scene = self.area.draw(ui, score, layout, mouse, halt)
        if self.result:
            age_ms = self.motion.now_ms - self._result_began_ms
            shown = 1 if scene.reduced_motion else ease_out(age_ms / _RESULT_SLIDES_MS)
            ui.dim(room, 0.4 * shown)
            if self.result.is_triumph and not scene.reduced_motion:
                draw_confetti(ui, room, age_ms)
            draw_result(ui, room, self.result, self._result_buttons, shown, scene.far_seat_upside_down)
        elif self.is_paused and 1 not in scene.messages:  # The far seat's message would lie under it.
            draw_table_button(ui, layout, "Paused: resume", self._switch_pause)

    def _halt(self, game: WindowGame) -> Halt | None:
        if self.is_paused:
            return Halt(self._is_veiled)
        if self._is_counting:
            return Halt(is_veiled=True, countdown=math.ceil(self._count_ms / _COUNT_MS))
        return Halt(is_veiled=True) if game.is_running and self.app.top is not self else None

    def _tools(self) -> tuple[list[Tool], list[Tool]]:
        sound = ("sound", "Sound") if self.app.settings.sound else ("mute", "Muted")
        pause = ("play", "Resume") if self.is_paused else ("pause", "Pause")
        left = [
            Tool("Menu", "menu", self._open_menu),
            Tool("Skip", "step_forward", self._new_game)
            if self.options.kind == "guided"
            else Tool("New game", "flip", self._new_game, "New"),
            *([Tool("Level", "level", self._open_levels)] if self.options.can_change_opponent else []),
            Tool("Help", "help", self._open_help),
        ]
        right = [
            Tool("Sound", sound[0], self.app.switch_sound, sound[1]),
            Tool("Hint", "hint", self._hint),
            Tool("Pause", pause[0], self._switch_pause, pause[1], self.is_paused),
        ]
        return left, right
