"""Choosing any opponent, at any speed."""

import contextlib
import functools
import math

from pygame import Rect

from speed_env.errors import InputError
from speed_env.painter.theme import CAPTION, GOLD, HEADING, LABEL, MUTED, SMALL, TEXT, faded
from speed_env.reflexes import ME
from speed_env.support.saved_reflexes import more_games
from speed_play.storage import opponents
from speed_play.storage.opponents import Opponent
from speed_play.storage.settings import FASTEST_MS, REACTION_STEP_MS, SLOWEST_MS
from speed_play.window.app import App
from speed_play.window.screens.base import Answer, Dialog, Page
from speed_play.window.ui.widgets import Column, Option, Ui

_SPAN = math.log(SLOWEST_MS / FASTEST_MS)
_PACES = (Option("own", "Its own speed"), Option(ME, "Your speed"))
_OWN_BOTS = (
    "Drop a bot (.py) or a trained policy (.npz, .onnx) on this window, and it becomes your opponent. "
    "Training runs in ./runs are listed by themselves."
)


class OpponentsScreen(Page):
    title = "Opponent"

    def __init__(self, app: App, rule_set: str) -> None:
        super().__init__(app)
        self._rule_set = rule_set
        self._runs = opponents.training_runs()
        self._strong = [Opponent(name).ready() for name in opponents.OFFERED]
        self._first = app.opponent.at()
        self._loading: Opponent | None = None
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

    def _set_pace(self, pace: str) -> None:
        try:
            if pace == ME and isinstance(fit := self.app.coach.own_reflexes(), int):
                raise InputError(f"Measuring your speed takes {more_games(fit)}.")
        except InputError as error:
            self.app.notices.show(str(error))
        else:
            self.app.choose(self.app.opponent.at(my_speed=ME if pace == ME else ""))

    def _set_reaction(self, ms: float) -> None:
        stepped = min(max(round(ms / REACTION_STEP_MS) * REACTION_STEP_MS, FASTEST_MS), SLOWEST_MS)
        self.app.choose(self.app.opponent.at(stepped))

    def _reaction_ms(self) -> float:
        reflexes = self.app.opponent.reflexes(self._rule_set)
        if self.app.opponent.my_speed == ME:
            with contextlib.suppress(InputError):
                reflexes = reflexes if isinstance(fit := self.app.coach.own_reflexes(), int) else fit
        return max(reflexes.reaction_ms, 1) if reflexes else SLOWEST_MS

    def _step(self, faster: int) -> None:
        now = self._reaction_ms()
        self._set_reaction(now - faster * REACTION_STEP_MS * (1 if now < 400 else 5))

    def draw_head(self, ui: Ui, column: Column) -> None:
        opponent = self.app.opponent
        done = Rect(0, column.area.top, ui.px(96), ui.px(44)).move_to(right=column.area.right)
        ui.button(done, "Done", self.leave, primary=True)
        card = column.take(156, 8)
        ui.box(card, faded(TEXT, 0.07), 14)
        inner = Column(ui, card.inflate(-2 * ui.px(14), -2 * ui.px(8)))
        row = inner.take(36)
        label = ui.text("Time for a card", row.midleft, LABEL)
        ui.text(opponent.pace_text(self._rule_set), (label.right + ui.px(10), row.centery), HEADING, GOLD)
        if opponent.is_even:
            inner.paragraph("It is measured anew after each game, so there is nothing to set.", SMALL, MUTED)
            return
        # The scale is logarithmic: a tenth off the time is worth about the same at any speed.
        ui.slider(
            inner.take(34),
            "Reaction time",
            math.log(SLOWEST_MS / self._reaction_ms()) / _SPAN,
            lambda share: self._set_reaction(SLOWEST_MS * math.exp(-share * _SPAN)),
            self._step,
        )
        ends = inner.take(20, 6)
        ui.text("Slower", ends.midleft, CAPTION, MUTED)
        ui.text("Faster", ends.midright, CAPTION, MUTED, "right")
        pace = ME if opponent.my_speed else "" if opponent.reaction_ms else "own"
        ui.choice(inner.take(40), "Speed", _PACES, pace, self._set_pace)

    def draw_body(self, ui: Ui, column: Column) -> None:
        offered = [*map(Opponent, (*opponents.LEVELS, opponents.EVEN)), *self._strong]
        for opponent in offered:
            self._row(ui, column, opponent, opponents.habit(opponent.source, self._rule_set))
        others = [*map(Opponent, self._runs), *self.app.guests, self._first]
        yours = {each.source: each for each in others if not (each.is_level or each in self._strong)}
        if yours:
            column.caption("Yours")
        for source, opponent in yours.items():
            self._row(ui, column, opponent, "A training run" if source in self._runs else source)
        column.take(4)
        how = Dialog(self.app, "Bring a bot of your own", _OWN_BOTS, [Answer("OK")])
        ui.button(column.take(44), how.title, lambda: self.app.open(how), "file")

    def _row(self, ui: Ui, column: Column, opponent: Opponent, note: str) -> None:
        chosen, rect = self.app.opponent, column.take(54, 6)
        is_chosen = (chosen.source, chosen.is_level) == (opponent.source, opponent.is_level)
        name = f"{'Level' if opponent.is_level else 'Player'}: {opponent.source}"
        ui.row(rect, name, functools.partial(self._pick, opponent), is_chosen)
        is_loading = self._loading is not None and self._loading.source == opponent.source
        ui.row_text(rect, opponent.label, "Loading…" if is_loading else note, rect.width - ui.px(56))
