"""Choosing any opponent, at any speed."""

import dataclasses
import functools
import math

from pygame import Rect

from speed_agents.policies.spelling import shipped
from speed_agents.policy import split_spelling
from speed_env.errors import InputError
from speed_env.painter.theme import CAPTION, GOLD, HEADING, LABEL, MUTED, SMALL, TEXT, faded
from speed_env.support.saved_reflexes import more_games
from speed_play.storage import opponents
from speed_play.storage.opponents import Opponent
from speed_play.storage.settings import FASTEST_MS, REACTION_STEP_MS, SLOWEST_MS
from speed_play.window.app import App
from speed_play.window.screens.base import Answer, Dialog, Page
from speed_play.window.ui.widgets import Column, Ui

_SPAN = math.log(SLOWEST_MS / FASTEST_MS)
_OWN_BOTS = (
    "Drop a bot (.py) or a trained policy (.npz, .onnx) on this window, and it becomes your opponent. "
    "Training runs in ./runs are listed by themselves."
)


def _champion_at_my_speed(app: App) -> tuple[Opponent | None, str]:
    try:
        fit = app.own_reflexes()
    except InputError:
        return None, "Your measured speed cannot be read"
    if isinstance(fit, int):
        return None, f"Needs {more_games(fit)}"
    return Opponent(f"{opponents.CHAMPION}@{fit}"), "A pure test of skill"


class OpponentsScreen(Page):
    title = "Opponent"

    def __init__(self, app: App, rule_set: str) -> None:
        super().__init__(app)
        self._rule_set = rule_set
        self._runs = opponents.training_runs()
        self._strong = [Opponent(name).ready() for name in opponents.strong_players()]
        self._loading: Opponent | None = None
        self._rival, self._rival_note = _champion_at_my_speed(app)
        self.controls.focus = "Done"

    def _pick(self, opponent: Opponent) -> None:
        def arrived(ready: Opponent) -> None:
            if self._loading is opponent:
                self._loading = None
                self.app.choose(ready)

        def failed(why: str) -> None:
            self._loading = None
            self.app.notices.show(why)

        self._loading = opponent
        if opponent.is_level or opponent.loaded:
            arrived(opponent)
        else:
            self.app.work(opponent.ready, arrived, failed)

    def _set_reaction(self, ms: float | None) -> None:
        stepped = None
        if ms is not None:
            stepped = min(max(round(ms / REACTION_STEP_MS) * REACTION_STEP_MS, FASTEST_MS), SLOWEST_MS)
        opponent = Opponent(opponents.EVEN_STRATEGY) if self.app.opponent.is_even else self.app.opponent
        self.app.choose(dataclasses.replace(opponent, reaction_ms=stepped))

    def _reaction_ms(self) -> float:
        reflexes = self.app.opponent.reflexes(self._rule_set)
        return max(reflexes.reaction_ms, 1) if reflexes else SLOWEST_MS

    def _step(self, faster: int) -> None:
        now = self._reaction_ms()
        self._set_reaction(now - faster * REACTION_STEP_MS * (1 if now < 400 else 5))

    def draw_head(self, ui: Ui, column: Column) -> None:
        opponent = self.app.opponent
        done = Rect(0, column.area.top, ui.px(96), ui.px(44)).move_to(right=column.area.right)
        ui.button(done, "Done", self.leave, primary=True)
        card = column.take(118, 8)
        ui.box(card, faded(TEXT, 0.07), 14)
        inner = Column(ui, card.inflate(-2 * ui.px(14), -2 * ui.px(10)))
        row = inner.take(38, 2)
        label = ui.text("Reaction time", row.midleft, LABEL)
        speed = opponents.speed_text(opponent.reflexes(self._rule_set))
        ui.text(speed, (label.right + ui.px(10), row.centery), HEADING, GOLD)
        if opponent.reaction_ms is None:
            ui.text("Its own speed", row.midright, SMALL, MUTED, "right")
        else:
            reset = Rect(0, 0, ui.px(80), ui.px(36)).move_to(midright=row.midright)
            ui.button(reset, "Reset", lambda: self._set_reaction(None))
        # The scale is logarithmic: a tenth off the time is worth about the same at any speed.
        share = math.log(SLOWEST_MS / self._reaction_ms()) / _SPAN
        ui.slider(
            inner.take(36),
            "Reaction time",
            share,
            lambda share: self._set_reaction(SLOWEST_MS * math.exp(-share * _SPAN)),
            self._step,
        )
        ends = inner.take(20)
        ui.text("Slower", ends.midleft, CAPTION, MUTED)
        ui.text("Faster", ends.midright, CAPTION, MUTED, "right")

    def draw_body(self, ui: Ui, column: Column) -> None:
        column.caption("Levels")
        for level in opponents.LEVELS:
            habit = opponents.HABITS["easy" if self._rule_set == "quick" else level]
            self._row(ui, column, Opponent(level), habit)
        even = self.app.coach.paced(Opponent(opponents.EVEN))
        self._row(ui, column, even, "Follows your speed between games")
        column.take(6)
        column.caption("Strong players")
        for opponent in self._strong:
            self._row(ui, column, opponent, opponents.HABITS[opponent.source])
        label = f"{opponents.short_name(opponents.CHAMPION)} at your speed"
        if self._rival:
            self._row(ui, column, self._rival, self._rival_note, label)
        else:
            rect = column.take(54, 6)
            ui.row_text(rect, label, self._rival_note, rect.width - ui.px(56))
            ui.icon("lock", (rect.right - ui.px(23), rect.centery), 18, MUTED)
        column.take(6)
        yours = {run: Opponent(run) for run in self._runs} | {
            guest.source: guest for guest in self.app.guests
        }
        if split_spelling(self.app.opponent.source)[0] not in (opponents.EVEN, *shipped()):
            yours.setdefault(
                self.app.opponent.source, dataclasses.replace(self.app.opponent, reaction_ms=None)
            )
        for listed in (self._rival.source if self._rival else "", *opponents.strong_players()):
            yours.pop(listed, None)
        if yours:
            column.caption("Yours")
        for opponent in yours.values():
            self._row(
                ui, column, opponent, "A training run" if opponent.source in self._runs else opponent.source
            )
        column.take(4)
        how = Dialog(self.app, "Bring a bot of your own", _OWN_BOTS, [Answer("OK")])
        ui.button(column.take(44), how.title, lambda: self.app.open(how), "file")

    def _row(self, ui: Ui, column: Column, opponent: Opponent, note: str, label: str = "") -> None:
        chosen, rect = self.app.opponent, column.take(54, 6)
        is_chosen = (chosen.source, chosen.is_level) == (opponent.source, opponent.is_level)
        name = f"{'Level' if opponent.is_level else 'Player'}: {opponent.source}"
        ui.row(rect, name, functools.partial(self._pick, opponent), is_chosen)
        ui.row_text(rect, label or opponent.label, note, rect.width - ui.px(132))
        speed = opponents.speed_text((chosen if is_chosen else opponent).own_reflexes(self._rule_set))
        is_loading = self._loading is not None and self._loading.source == opponent.source
        ui.text(
            "Loading…" if is_loading else speed, (rect.right - ui.px(44), rect.centery), LABEL, MUTED, "right"
        )
