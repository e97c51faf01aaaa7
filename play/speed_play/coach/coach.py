"""The coach's place in the running game: it takes in each game, and keeps Even match and `me` up to date."""

import concurrent.futures
import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING

from speed_env.errors import InputError
from speed_env.support.background import in_background
from speed_env.support.saved_reflexes import write_me
from speed_play.coach.lesson import learn
from speed_play.storage.opponents import Opponent
from speed_play.storage.records import GameRecord, SavedGame
from speed_play.storage.saved_games import keepsakes
from speed_play.window.table.game import WindowGame

if TYPE_CHECKING:
    from speed_play.window.app import App

_LONGEST_WAIT_S = 5


class Coach:
    def __init__(self, app: "App") -> None:
        self._app = app
        self._even_ms = {"quick": app.settings.even_quick_ms, "classic": app.settings.even_classic_ms}
        self._learning: concurrent.futures.Future[None] | None = None
        self._trouble = ""

    def paced(self, opponent: Opponent) -> Opponent:
        """With the Even match level's present speeds. A game keeps those that it began with."""
        return dataclasses.replace(opponent, even_ms=self._even_ms)

    def keep(self, game: WindowGame, earlier: Sequence[GameRecord] = ()) -> SavedGame:
        """Store a game that has ended or been left. `earlier` holds the records before a finished one."""
        app, (record, kept) = self._app, keepsakes(game)
        app.records.add(record, kept)
        if record:
            records, all_kept = [*earlier, record], app.records.saved_games()
            self._learning = in_background(lambda: self._learn(records, all_kept))
            app.work(self._learning.result, lambda _: self._apply())
        return kept

    def wait(self) -> None:
        """Until the last game has been learnt from."""
        if self._learning:
            concurrent.futures.wait([self._learning], _LONGEST_WAIT_S)

    def close(self) -> None:
        if self._learning:
            self.wait()
            self._apply()

    def _learn(self, records: Sequence[GameRecord], kept: Sequence[SavedGame]) -> None:
        fit, self._even_ms = learn(records, kept, self._even_ms)
        try:
            write_me(fit.reflexes, fit.games, fit.games_needed)
        except (OSError, InputError) as error:
            self._trouble = f"Your fitted reflexes are not being saved. {error}"

    def _apply(self) -> None:
        app = self._app
        speeds = {f"even_{rule_set}_ms": ms for rule_set, ms in self._even_ms.items()}
        app.change(**{name: ms for name, ms in speeds.items() if getattr(app.settings, name) != ms})
        app.opponent = self.paced(app.opponent)
        if self._trouble and not app.records.trouble:  # One notice is enough for one full disk.
            app.notices.show(self._trouble)
        self._trouble = ""
