"""The cards of a game in the window: moved by people's hands, heard and drawn."""

from typing import NamedTuple

from pygame import Rect

from speed_env.painter import cards, scorebar
from speed_env.painter.layout import Layout
from speed_env.painter.motion import Motion
from speed_env.painter.scene import Scene
from speed_env.painter.table_painter import draw_table
from speed_env.painter.theme import Point
from speed_env.support.clock_text import seconds_text
from speed_play.coach.wording import PHRASES
from speed_play.common.cues import Cues
from speed_play.common.guide import Guide
from speed_play.common.hints import Hints, best_move
from speed_play.window.app import App
from speed_play.window.table.flourishes import Callouts, draw_animal, draw_last_cards, draw_lock
from speed_play.window.table.game import WindowGame
from speed_play.window.table.hands import Hands, Intent
from speed_play.window.ui.input import Pointer
from speed_play.window.ui.widgets import Ui


class Halt(NamedTuple):
    """How a game looks while its clock stands still."""

    is_veiled: bool
    countdown: int | None = None


class PlayArea:
    def __init__(self, app: App, game: WindowGame, motion: Motion) -> None:
        self.game, self.motion = game, motion
        self.hands = Hands(game.options.people, game.view, self._is_one_tap)
        self.hints = Hints(game.options.people)
        self.layout: Layout | None = None
        self.has_played = False
        self.is_on_touch_screen = app.is_touched
        self._app, self._cues = app, Cues(game.options.people, game.rung.cry if game.rung else "")
        self._guide = Guide() if game.options.kind == "guided" else None
        self._callouts = Callouts(motion)
        self._late: set[int] = set()
        """The seats whose last card was thrown just too late."""
        self._cards_drawn_ahead = 0

    @property
    def _has_highlights(self) -> bool:
        return self._app.settings.highlights or self._guide is not None

    def _is_one_tap(self) -> bool:
        return self._guide is not None or self._app.settings.is_one_tap(self.game.options.rule_set)

    def follow(self) -> None:
        """Show and sound what has happened in the game."""
        events, table = self.game.take_events(), self.game.table
        self.motion.follow(events, table)
        for name in self._cues.sounds(events, table, self.game.clock_ms, self._late):
            self._app.sound(name)
        for callout in self._cues.callouts:
            self._callouts.show(callout)
        if self._guide:
            self._guide.follow(events, table)
        if self.hints.follow(events, table, may_nudge=not self._has_highlights):
            self._app.sound("nudge")

    def hint(self) -> None:
        views = {seat: self.game.view(seat) for seat in self.game.options.people}
        self.follow()
        self.hints.moves = {seat: best_move(view, view.moves) for seat, view in views.items()}
        self.game.hints_ms.append(self.game.table.now_ms)

    def key(self, key: str) -> None:
        self._carry_out(self.hands.key(key, self.motion.now_ms))

    def point(self, pointer: Pointer) -> None:
        if self.layout:
            self._carry_out(self.hands.point(pointer, self.motion.now_ms, self.layout))

    def let_go(self) -> None:
        if self.layout:
            for (seat, slot), centre in self.hands.held(self.layout).items():
                self.motion.put_back(seat, slot, self.layout.hands[seat][slot].move_to(center=centre))
        self.hands.let_go()

    def _carry_out(self, intent: Intent | None) -> None:
        if intent is None:
            return
        seat, slot, game = intent.seat, intent.slot, self.game
        game.view(seat)  # Lands a card that was played earlier in this frame.
        move = None
        is_free = seat not in self._locked() and not game.table.seats[seat].flight
        if game.is_running and is_free and not intent.was_put_back:
            verdict, move = game.judge.judge(game.table, seat, slot, intent.pile, intent.held_ms)
            self._late = self._late | {seat} if verdict == "late" else self._late - {seat}
            if verdict == "wrong" and self._app.settings.strict and not self._guide:
                game.judge.lock(game.table, seat)
                self._app.sound("lock")
        if move is not None:
            game.play(seat, move)
            self.has_played = True
            if intent.dropped:
                self.motion.let_go(seat, intent.dropped)
        elif intent.dropped:
            self.motion.put_back(seat, slot, intent.dropped)
        else:
            self.motion.shake(seat, slot)

    def _locked(self) -> list[int]:
        game = self.game
        return [
            seat for seat in game.options.people if game.is_running and game.judge.is_locked(game.table, seat)
        ]

    def draw(self, ui: Ui, score: Rect, layout: Layout, mouse: Point | None, halt: Halt | None) -> Scene:
        if layout != self.layout:
            self.let_go()
            self.layout, self._cards_drawn_ahead = layout, 0
        scene = self._scene(layout, mouse, halt or Halt(is_veiled=False), is_paused=halt is not None)
        scorebar.draw_score(ui, score, self.game.table, scene)
        draw_table(ui, layout, self.game.table, scene, self.motion)
        draw_last_cards(ui, layout, self.game.table, scene)
        if rung := self.game.rung:
            draw_animal(ui, layout, rung.name, self.game.table)
        for seat in self._locked():
            draw_lock(ui, layout, self.game.table, seat)
        self._callouts.draw(ui, layout, scene)
        self._draw_a_card_ahead(layout)
        return scene

    def _draw_a_card_ahead(self, layout: Layout) -> None:
        """One face in each still frame, so that none is drawn from scratch as it is played."""
        if self._cards_drawn_ahead < 52 and not self.motion.is_moving:
            for width in {layout.card_width, layout.piles[0].width}:
                cards.face(self._cards_drawn_ahead, width, self._app.settings.four_colour, False)
            self._cards_drawn_ahead += 1

    def _notes(self) -> tuple[str, str]:
        """Under the names."""
        game = self.game
        if game.opponent is None:
            near, far = (f"Slowed {seconds_text(ms)}" if ms else "" for ms in game.duel.delays_ms)
            if any(wins := game.duel.wins):
                return f"Won {wins[0]} {near and '· slowed'}", f"Won {wins[1]} {far and '· slowed'}"
            return near, far
        pace = "" if game.rung else game.opponent.pace_text(game.options.rule_set)
        return "Practice" if game.practice and not self._guide else "", pace

    def _scene(self, layout: Layout, mouse: Point | None, halt: Halt, is_paused: bool) -> Scene:
        game, settings, has_two = self.game, self._app.settings, self.game.opponent is None
        keys, locked, guide = self.hands.keys, self._locked(), self._guide
        near_lit, far_lit = (
            self._has_highlights and not (seat in locked or halt.is_veiled or held.flight)
            for seat, held in enumerate(game.table.seats)
        )
        messages = guide.messages(game.table) if guide and not is_paused else {}
        messages |= self.hints.messages(game.table) | dict.fromkeys(locked, PHRASES.locked)
        is_upright = settings.far_seat_upright
        return Scene(
            names=game.names,
            notes=self._notes(),
            face_up=(True, has_two),
            highlighted=(near_lit, far_lit and has_two),
            far_seat_upside_down=has_two
            and (self.is_on_touch_screen if is_upright is None else not is_upright),
            four_colour=settings.four_colour,
            back=self._app.prize("card_back").colours[0],
            reduced_motion=settings.reduced_motion,
            keys={seat: own._replace(piles="") for seat, own in keys.items()} if self._is_one_tap() else keys,
            selected=self.hands.selected,
            shows_thrown=has_two,
            held=self.hands.held(layout),
            hovered=self.hands.card_at(mouse, layout) if mouse else None,
            marks=[] if halt.is_veiled else self.hints.marks() or (guide.marks() if guide else []),
            messages=messages if game.is_running and not halt.is_veiled else {},
            paused=is_paused,
            veiled=halt.is_veiled,
            count=halt.countdown,
            now_ms=max(game.clock_ms, game.table.now_ms),
        )
