"""Watching a game with both hands open: pause, step, slow motion and a timeline."""

from collections.abc import Sequence

from pygame import Rect

from speed_env.painter import scorebar
from speed_env.painter.layout import lay_out
from speed_env.painter.motion import Motion
from speed_env.painter.scene import Mark, Scene
from speed_env.painter.still import result_text
from speed_env.painter.table_painter import draw_table
from speed_env.painter.theme import BODY, CAPTION, GOLD, HEADING, INK, LABEL, MUTED, TEXT
from speed_env.replay.transcript import event_text
from speed_env.support.clock_text import clock_text
from speed_env.table import Event
from speed_play.common.cues import Cues
from speed_play.window.app import App
from speed_play.window.footage import Footage
from speed_play.window.screens.base import AppScreen
from speed_play.window.table.toolbar import draw_table_button
from speed_play.window.ui.controls import Action
from speed_play.window.ui.widgets import Tool, Ui, split

SPEEDS = (0.1, 0.25, 0.5, 1, 2, 4)
ROUND_END_MS = 1_400
"""How long a round's result stays up before the next deal."""


class ViewerScreen(AppScreen):
    def __init__(
        self,
        app: App,
        footage: Footage,
        at_ms: float | None = None,
        marks: Sequence[Mark] = (),
        caption: str = "",
        play_on: Action | None = None,
    ) -> None:
        """With `at_ms` it opens paused there; `marks` and `caption` show whenever it is on that moment.

        `play_on` lets the person take the game up from there.
        """
        super().__init__(app)
        self.footage = footage
        if footage.seed is not None:
            app.note_seen(footage.seed)
        self.now_ms = float(min(max(at_ms or 0, 0), footage.end_ms))
        self.is_playing = at_ms is None
        self.speed: float = 1
        self._marked = (footage.index_at(self.now_ms), marks, caption)
        self._motion, self._cues = Motion(), Cues((0, 1))
        self._dwelt_ms, self._play_on = 0.0, play_on
        self._drawn_footage = (-1, False)

    @property
    def is_moving(self) -> bool:
        has_grown = self._drawn_footage != (self.footage.end_ms, self.footage.is_complete)
        return self.is_playing or self._motion.is_moving or has_grown

    @property
    def _is_at_end(self) -> bool:
        return self.footage.is_complete and self.now_ms >= self.footage.end_ms

    def update(self, elapsed_ms: float) -> None:
        footage, index = self.footage, self.footage.index_at(self.now_ms)
        is_dwelling = footage.moments[index].table.phase == "round_over" and self._dwelt_ms < ROUND_END_MS
        if not self.is_playing or self.controls.is_dragging or is_dwelling:
            self._motion.advance(elapsed_ms)
            self._dwelt_ms += elapsed_ms * max(self.speed, 1)
            return
        shown_ms, wanted_ms = self.now_ms, self.now_ms + elapsed_ms * self.speed
        self.now_ms, self._dwelt_ms = min(wanted_ms, footage.end_ms), 0
        events: list[Event] = []
        for moment in footage.moments[index + 1 : footage.index_at(self.now_ms) + 1]:
            self._motion.advance(moment.at_ms - shown_ms)
            self._motion.follow(moment.events, moment.table)
            shown_ms = moment.at_ms
            events += moment.events
            if moment.table.phase == "round_over":
                self.now_ms = moment.at_ms
                break
        self._motion.advance(wanted_ms - shown_ms)
        for name in self._cues.sounds(events, footage.table_at(self.now_ms), self.now_ms):
            self.app.sound(name)
        self.is_playing = not self._is_at_end

    def _seek(self, time_ms: float) -> None:
        self.now_ms, self._motion, self._dwelt_ms = min(max(time_ms, 0), self.footage.end_ms), Motion(), 0

    def _step(self, step: int) -> None:
        self.is_playing = False
        self._seek(self.footage.step_from(self.now_ms, step))

    def _switch_play(self) -> None:
        if self._is_at_end and not self.is_playing:
            self._seek(0)
        self.is_playing = not self.is_playing

    def _change_speed(self, step: int) -> None:
        self.speed = SPEEDS[min(max(SPEEDS.index(self.speed) + step, 0), len(SPEEDS) - 1)]

    def key(self, key: str) -> None:
        shortcuts: dict[str, Action] = {
            "space": self._switch_play,
            "p": self._switch_play,
            "left": lambda: self._step(-1),
            "right": lambda: self._step(1),
            "up": lambda: self._change_speed(1),
            "down": lambda: self._change_speed(-1),
            "home": lambda: self._seek(0),
            "end": lambda: self._seek(self.footage.end_ms),
        }
        if key in shortcuts:
            shortcuts[key]()
        else:
            super().key(key)

    def draw(self, ui: Ui) -> None:
        footage, index = self.footage, self.footage.index_at(self.now_ms)
        self._drawn_footage = (footage.end_ms, footage.is_complete)
        table = footage.moments[index].table
        marked_index, marks, caption = self._marked
        scene = Scene(
            names=footage.names,
            notes=footage.notes,
            four_colour=self.app.settings.four_colour,
            reduced_motion=self.app.settings.reduced_motion,
            back=self.app.prize("card_back").colours[0],
            shows_thrown=True,
            marks=marks if index == marked_index else (),
            now_ms=self.now_ms,
        )
        ui.felt()
        top = Rect(0, 0, ui.rect.width, ui.px(scorebar.HEIGHT))
        text_width = min(ui.rect.width - ui.px(24), ui.px(900))
        text_height = max(
            ui.paragraph_height(text, text_width) for text in (caption, footage.failure[:300], ".")
        )
        foot = Rect(0, 0, top.width, ui.px(112 if ui.is_narrow else 68) + text_height).move_to(
            bottom=ui.rect.bottom
        )
        layout = lay_out(Rect(0, top.bottom, top.width, foot.top - top.bottom))
        draw_table(ui, layout, table, scene, self._motion)
        if result := result_text(table, footage.names):
            ui.pill(result, layout.messages[table.winner or 0], GOLD, INK, HEADING)
        if self._play_on and index == marked_index:
            draw_table_button(ui, layout, "Play on from here", self._play_on)
        scorebar.draw_bar(ui, top)
        scorebar.draw_score(ui, top, table, scene)
        scorebar.draw_bar(ui, foot)
        words = Rect(0, foot.top + ui.px(8), text_width, text_height).move_to(centerx=foot.centerx)
        if caption and index == marked_index:
            ui.paragraph(caption, words, BODY, GOLD, "centre")
        elif footage.failure and self._is_at_end:
            ui.paragraph(footage.failure[:300], words, BODY, TEXT, "centre")
        else:
            ui.text(self._commentary(index), words.center, BODY, TEXT, "centre", text_width)
        self._draw_transport(
            ui,
            top,
            Rect(0, words.bottom, foot.width, foot.bottom - words.bottom).inflate(-ui.px(8), -ui.px(8)),
        )

    def _commentary(self, index: int) -> str:
        footage = self.footage
        if self.now_ms >= footage.end_ms and not footage.is_complete:
            return "Waiting for a player to choose…"
        for earlier in range(index, -1, -1):
            if event := footage.happening_at(earlier):
                text = event_text(event, footage.moments[earlier].table, footage.names)
                return text[:1].upper() + text[1:]
        return ""

    def _draw_transport(self, ui: Ui, top: Rect, area: Rect) -> None:
        close = Tool("Close", "close" if self is self.app.screens[0] else "back", self.leave)
        transport = [
            Tool("Step back", "step_back", lambda: self._step(-1), "Back"),
            Tool(
                "Play or pause",
                "pause" if self.is_playing else "play",
                self._switch_play,
                "Pause" if self.is_playing else "Play",
            ),
            Tool("Step forward", "step_forward", lambda: self._step(1), "Step"),
        ]
        row = area.move_to(height=ui.px(52)).move_to(bottom=area.bottom)
        if ui.is_narrow:
            line = Rect(area.left, area.top, area.width, row.top - area.top)
            left = row.move_to(width=row.width * 4 // 7)
            right = row.move_to(width=row.width - left.width).move_to(right=row.right)
            ui.tools(left, [close, *transport])
        else:
            ui.tools(Rect(ui.px(4), ui.px(4), ui.px(68), top.height - 2 * ui.px(4)), [close])
            left = row.move_to(width=ui.px(192))
            right = left.move_to(right=row.right)
            line = Rect(left.right, row.top, right.left - left.right, row.height)
            ui.tools(left, transport)
        self._draw_timeline(ui, line)
        slower, readout, faster = split(right, 3)
        ui.tools(slower, [Tool("Slower", "minus", lambda: self._change_speed(-1))])
        ui.text(f"{self.speed:g}×", readout.center, LABEL, TEXT if self.speed == 1 else GOLD, "centre")
        ui.tools(faster, [Tool("Faster", "plus", lambda: self._change_speed(1))])

    def _draw_timeline(self, ui: Ui, area: Rect) -> None:
        end_ms = max(self.footage.end_ms, 1)
        ui.text(clock_text(self.now_ms), (area.left + ui.px(50), area.centery), CAPTION, MUTED, "right")
        ui.text(clock_text(end_ms), (area.right - ui.px(50), area.centery), CAPTION, MUTED)
        rect = area.inflate(-2 * ui.px(54), ui.px(36) - area.height)
        ui.slider(
            rect, "Timeline", self.now_ms / end_ms, lambda share: self._seek(share * end_ms), self._step
        )
