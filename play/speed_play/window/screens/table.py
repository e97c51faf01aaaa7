"""The table, as a person plays on it."""

import dataclasses
import functools

from pygame import Rect

from speed_env.painter import cards, scorebar
from speed_env.painter.layout import Layout, lay_out
from speed_env.painter.motion import Motion, ease_out
from speed_env.painter.scene import Mark, Scene
from speed_env.painter.table_painter import draw_table
from speed_env.painter.theme import BODY, HEADING, MUTED, TEXT
from speed_env.table import Move
from speed_play.storage.opponents import Opponent, speed_text
from speed_play.storage.records import SavedGame, Standing, standings
from speed_play.window.app import App
from speed_play.window.screens.help import HelpScreen
from speed_play.window.screens.opponents import OpponentsScreen
from speed_play.window.screens.review import ReviewScreen
from speed_play.window.screens.viewer import ViewerScreen
from speed_play.window.table.cues import Cues
from speed_play.window.table.game import GameOptions, WindowGame
from speed_play.window.table.hands import Hands, Intent
from speed_play.window.table.hints import best_move
from speed_play.window.table.result import Result, draw_result, result_of
from speed_play.window.table.toolbar import draw_bars
from speed_play.window.ui.input import Pointer
from speed_play.window.ui.screen import Screen
from speed_play.window.ui.widgets import Column, Tool, Ui
from speed_play.window.viewer.footage import Footage
from speed_play.window.warm_up import warm_up

NUDGE_MS = 5_000
_RESULT_SLIDES_MS = 220
_LATE_TAP_MS = 350
"""A tap this soon after the last card was meant for the table, not for the button that now lies there."""
_WAIT_IS_SHOWN_MS = 200


def start_game(app: App, two_players: bool = False, seed: int | None = None) -> None:
    """Deal a new game on the present settings, in place of any that is open."""
    if len(app.screens) > 1:
        app.close(app.screens[1])
    options = GameOptions(
        app.settings.rules, app.settings.house_rules(), None if two_players else app.opponent, seed
    )
    app.open(TableScreen(app, options))


class TableScreen(Screen):
    repeats_arrows = False

    def __init__(self, app: App, options: GameOptions) -> None:
        super().__init__(app)
        self.options = options
        self.game: WindowGame | None = None
        """None while it is being made."""
        self.is_paused = False
        self.motion = Motion()
        self.layout: Layout | None = None
        self.result: Result | None = None
        self._hands = Hands(options.people, lambda seat: self._game.view(seat), self._is_one_tap)
        self._cues = Cues(options.people)
        self._hints: dict[int, Move | None] = {}
        self._nudged_ms: int | None = None
        self._result_began_ms = 0.0
        self._is_changing_opponent = False
        self._cards_drawn_ahead = 0
        self._has_played = False
        self._kept: SavedGame | None = None
        app.work(self._make_game, self._begin, self._cannot_begin)

    @property
    def _game(self) -> WindowGame:
        assert self.game is not None
        return self.game

    @property
    def can_resume(self) -> bool:
        return self.game is None or (self.game.table.phase != "over" and not self.game.match.failure)

    @property
    def _is_live(self) -> bool:
        return (
            self.game is not None
            and self.game.is_running
            and not (self.is_paused or self._is_changing_opponent)
        )

    @property
    def is_moving(self) -> bool:
        if self.game is None:
            return self.motion.now_ms < 2 * _WAIT_IS_SHOWN_MS
        return self._is_live or self.motion.is_moving

    def _is_one_tap(self) -> bool:
        return self.app.settings.is_one_tap(self.options.rule_set)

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
        self.game, self.is_paused = game, not self.app.has_focus

    def _cannot_begin(self, why: str) -> None:
        self.app.notices.show(f"The game could not start. {why}")
        self.leave()

    def closed(self) -> None:
        if self.game:
            if self._kept is None and self._has_played:
                self.app.coach.keep(self.game)
            self.game.match.close()

    def _show_result(self, game: WindowGame) -> None:
        record, before = game.record(), Standing()
        earlier = self.app.records.games() if record else []
        if record:
            before = standings(earlier).get((record.rules, record.opponent), before)
        if not self.can_resume:
            self._kept = self.app.coach.keep(game, earlier)
        self.result, self._result_began_ms = (
            result_of(game, self._names(), record, before),
            self.motion.now_ms,
        )
        self.motion.keep_busy(_RESULT_SLIDES_MS)
        self._let_go()
        self._hints.clear()
        self.controls.focus = None

    def _next_round(self) -> None:
        self._game.next_round()
        self.result, self.is_paused, self.controls.focus = None, False, None

    def _new_game(self) -> None:
        start_game(self.app, two_players=self.options.opponent is None)

    def _watch_again(self) -> None:
        def show(footage: Footage) -> None:
            if self.app.top is self:
                self.app.open(ViewerScreen(self.app, footage))

        self.app.work(functools.partial(Footage.of, self._game.match.replay(), self._names()), show)

    def _review(self) -> None:
        if self._kept:
            self.app.open(ReviewScreen(self.app, self._kept))

    # Time

    def update(self, elapsed_ms: float) -> None:
        self.motion.advance(elapsed_ms)
        if self.game is None:
            return
        if self.game.opponent and self.game.opponent != self.app.opponent and self.can_resume:
            self._change_opponent(self.game)
        if self._is_live:
            self.game.advance(elapsed_ms)
        self._follow(self.game)

    def after_input(self) -> None:
        if self.game and not self._is_changing_opponent:
            self.game.land()
            self._follow(self.game)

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

    def _follow(self, game: WindowGame) -> None:
        events, table = game.take_events(), game.table
        self.motion.follow(events, table)
        for name in self._cues.sounds(events, table, game.clock_ms):
            self.app.sound(name)
        for seat, hint in list(self._hints.items()):
            has_played = any(event.kind == "land" and event.seat == seat for event in events)
            if has_played or (hint not in table.seats[seat].moves if hint else table.seats[seat].moves):
                del self._hints[seat]
        if self._nudged_seats() and self._nudged_ms != table.changed_ms:
            self._nudged_ms = table.changed_ms
            self.app.sound("nudge")
        if not game.is_running and self.result is None:
            self._show_result(game)

    def _nudged_seats(self) -> list[int]:
        table = self._game.table
        if self.app.settings.highlights or table.now_ms - table.changed_ms < NUDGE_MS:
            return []
        return [seat for seat in self.options.people if table.seats[seat].moves]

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
        self._let_go()
        if self.game and self._is_live:
            self.after_input()
            self.game.pauses_ms.append(self.game.table.now_ms)

    def _let_go(self) -> None:
        if self.layout:
            for (seat, slot), centre in self._hands.held(self.layout).items():
                self.motion.put_back(seat, slot, self.layout.hands[seat][slot].move_to(center=centre))
        self._hands.let_go()

    # Input

    def key(self, key: str) -> None:
        shortcuts = {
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
        elif self._is_live:
            self._carry_out(self._hands.key(key))
        elif key in ("enter", "space"):
            self.is_paused = False

    def point(self, pointer: Pointer) -> None:
        if self.result and self.motion.now_ms - self._result_began_ms < _LATE_TAP_MS:
            return
        if (pointer.phase == "down" or not self._hands.is_holding(pointer)) and self.controls.point(pointer):
            return
        if self._is_live and self.layout:
            self._carry_out(self._hands.point(pointer, self.motion.now_ms, self.layout))

    def _carry_out(self, intent: Intent | None) -> None:
        if intent is None:
            return
        seat, slot, game = intent.seat, intent.slot, self._game
        move = None if intent.pile is None else Move(slot, intent.pile)
        if move is None and not intent.was_put_back:
            move = game.missed_move(seat, slot)
        if move is not None:
            game.play(seat, move)
            self._has_played = True
            if intent.dropped:
                self.motion.let_go(seat, intent.dropped)
        elif intent.dropped:
            self.motion.put_back(seat, slot, intent.dropped)
        else:
            self.motion.shake(seat, slot)

    def _hint(self) -> None:
        if self.game and self.game.is_running and not self._is_changing_opponent:
            views = {seat: self.game.view(seat) for seat in self.options.people}
            self._follow(self.game)
            self._hints = {seat: best_move(view, view.moves) for seat, view in views.items()}
            self.game.hints_ms.append(self.game.table.now_ms)

    def _open_menu(self) -> None:
        from speed_play.window.screens.menu import (
            MenuScreen,  # The menu starts games, so it imports this module.
        )

        self.app.open(MenuScreen(self.app, self))

    def _open_help(self) -> None:
        self.app.open(HelpScreen(self.app, self.options))

    def _open_levels(self) -> None:
        if self.options.opponent:
            self.app.open(OpponentsScreen(self.app, self.options.rule_set))

    # Drawing

    def draw(self, ui: Ui) -> None:
        ui.felt()
        score, area = draw_bars(ui, *self._tools())
        layout = lay_out(area)
        if layout != self.layout:
            self._let_go()
            self.layout, self._cards_drawn_ahead = layout, 0
        if self.game is None:
            self._draw_wait(ui, area)
            return
        scene = self._scene(self.game, layout)
        scorebar.draw_score(ui, score, self.game.table, scene)
        draw_table(ui, layout, self.game.table, scene, self.motion)
        if self.result:
            age = (self.motion.now_ms - self._result_began_ms) / _RESULT_SLIDES_MS
            shown = 1 if scene.reduced_motion else ease_out(age)
            draw_result(ui, area, self.result, self._result_buttons(), shown, scene.far_seat_upside_down)
        elif self.is_paused and 1 not in scene.messages:  # The far seat's message would lie under it.
            height = min(ui.px(42), layout.card_width * (0.55 if layout.is_upright else 0.34))
            button = Rect(0, 0, ui.px(190), height).move_to(center=layout.messages[1])
            ui.button(button, "Paused: resume", self._switch_pause, "play", primary=True)
        self._draw_a_card_ahead(layout)

    def _draw_a_card_ahead(self, layout: Layout) -> None:
        """One face a frame, so that none has to be drawn from scratch at the moment that it is played."""
        if self._cards_drawn_ahead < 52:
            for width in {layout.card_width, layout.piles[0].width}:
                cards.face(self._cards_drawn_ahead, width, self.app.settings.four_colour, False)
            self._cards_drawn_ahead += 1

    def _draw_wait(self, ui: Ui, area: Rect) -> None:
        if self.motion.now_ms < _WAIT_IS_SHOWN_MS:
            return
        ui.place(cards.back(ui.px(96)), (area.centerx, area.centery - ui.px(90)))
        column = Column(ui, Rect(area.centerx - ui.px(180), area.centery, ui.px(360), 0))
        column.paragraph("Getting the table ready…", HEADING, TEXT, 6, "centre")
        column.paragraph(
            "The first launch compiles the rules, which takes a little while. The game starts by itself.",
            BODY,
            MUTED,
            align="centre",
        )

    def _tools(self) -> tuple[list[Tool], list[Tool]]:
        has_sound = self.app.settings.sound
        left = [
            Tool("Menu", "menu", self._open_menu),
            Tool("New game", "flip", self._new_game, "New"),
            *([Tool("Level", "level", self._open_levels)] if self.options.opponent else []),
            Tool("Help", "help", self._open_help),
        ]
        right = [
            Tool(
                "Sound",
                "sound" if has_sound else "mute",
                self.app.switch_sound,
                "Sound" if has_sound else "Muted",
            ),
            Tool("Hint", "hint", self._hint),
            Tool(
                "Pause",
                "play" if self.is_paused else "pause",
                self._switch_pause,
                "Resume" if self.is_paused else "Pause",
                self.is_paused,
            ),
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

    def _opponent(self) -> Opponent | None:
        return self.game.opponent if self.game else self.options.opponent

    def _names(self) -> tuple[str, str]:
        opponent = self._opponent()
        return ("You", opponent.label) if opponent else ("Player 1", "Player 2")

    def _scene(self, game: WindowGame, layout: Layout) -> Scene:
        settings, opponent, mouse = self.app.settings, game.opponent, self.controls.mouse
        has_two = opponent is None
        left = [f"{seat.cards_left} left" for seat in game.table.seats]
        messages = dict.fromkeys(self._nudged_seats(), "One of your cards fits")
        for seat, hint in self._hints.items():
            if hint is None:
                other = "a flip" if game.table.phase == "pause" else "your opponent or a flip"
                messages[seat] = f"No move: {other} must come first"
        needs_pile_keys = not self._is_one_tap()
        return Scene(
            names=self._names(),
            notes=(left[0], left[1])
            if opponent is None
            else ("", speed_text(opponent.reflexes(self.options.rule_set))),
            face_up=(True, has_two),
            highlighted=(settings.highlights, settings.highlights and has_two),
            far_seat_upside_down=has_two and not settings.far_seat_upright,
            four_colour=settings.four_colour,
            reduced_motion=settings.reduced_motion,
            keys={
                seat: keys if needs_pile_keys else keys._replace(piles="")
                for seat, keys in self._hands.keys.items()
            },
            selected=self._hands.selected,
            held=self._hands.held(layout),
            hovered=self._hands.card_at(mouse, layout) if mouse and self._is_live else None,
            marks=[
                Mark(seat, hint.slot, hint.pile, "Play here") for seat, hint in self._hints.items() if hint
            ],
            messages=messages,
            paused=self.is_paused,
            now_ms=max(game.clock_ms, game.table.now_ms),
        )
