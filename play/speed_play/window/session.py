"""What all screens share: the profile in use, with its settings, records and coach, and background work."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any, TypeVar

from speed_env.errors import InputError
from speed_env.reflexes import Reflexes
from speed_env.support.background import in_background, reason
from speed_env.support.files import profile_folder
from speed_env.support.saved_reflexes import read_fit
from speed_play.coach.coach import Coach
from speed_play.storage import profiles
from speed_play.storage.opponents import LEVELS, Opponent
from speed_play.storage.records import GameRecord, Records
from speed_play.storage.saved_games import SavedGame
from speed_play.window.ui.notices import Notices

Result = TypeVar("Result")


class Session:
    def __init__(self) -> None:
        self.notices = Notices()
        self.guests: list[Opponent] = []
        """Opponents that came from the command line or were dropped on the window."""
        self.jobs: list[tuple[Future[Any], Callable[[Any], object], Callable[[str], object]]] = []
        self._has_new_settings = False
        self._records_by_folder: dict[Path, Records] = {}
        """Kept, since they hold whatever could not be written yet."""
        self._open_profile(profile_folder())

    # Profiles

    @property
    def profile(self) -> profiles.Profile:
        return profiles.Profile.of(self._folder, self.settings)

    def _open_profile(self, folder: Path) -> None:
        self._folder = folder
        self.records = self._records_by_folder.setdefault(folder, Records(folder, self.notices.show))
        self.settings = self.records.settings()
        self.coach = Coach(self.settings, folder)
        self.opponent = self.coach.paced(Opponent(self.settings.opponent, self.settings.reaction_ms))
        if not self.opponent.is_remembered:
            self.opponent = Opponent(LEVELS[0])

    def switch_profile(self, folder: Path) -> None:
        self.save()
        try:
            profiles.choose(folder)
        except (OSError, InputError) as error:
            self.notices.show(f"The choice of profile is not being saved. {error}")
        left = self.records.settings()
        self._open_profile(folder)
        self.change(window_width=left.window_width, window_height=left.window_height)
        self.load_opponent()

    def delete_profile(self, then: Path) -> None:
        """The present one. `then` takes its place."""
        folder = self._folder
        self.switch_profile(then)
        try:
            profiles.delete(folder)
        except OSError as error:
            self.notices.show(f"The profile could not be deleted. {error}")
        else:
            del self._records_by_folder[folder]

    def save(self) -> None:
        if self.coach.wait():
            self._follow_coach()
        for records in self._records_by_folder.values():
            records.save()

    # Settings

    def change(self, **settings: Any) -> None:
        self.settings = self.settings.model_copy(update=settings)
        self.records.remember(settings)
        self._has_new_settings = True

    def choose(self, opponent: Opponent) -> None:
        self.opponent = self.coach.paced(opponent)
        if opponent.is_remembered:
            self.change(opponent=opponent.source, reaction_ms=opponent.reaction_ms)

    def load_opponent(self) -> None:
        last = self.opponent

        def keep(ready: Opponent) -> None:
            if self.opponent == last:
                self.opponent = self.coach.paced(ready)

        def give_up(why: str) -> None:
            self.notices.show(f"Your last opponent could not be loaded. {why}")
            keep(Opponent(LEVELS[0]))

        self.work(last.ready, keep, give_up)

    # Games

    def save_game(self, saved: SavedGame, record: GameRecord | None, earlier: Sequence[GameRecord]) -> None:
        """Store a game that has ended or been left. `earlier` holds the records before a finished one."""
        self.records.add(record, saved)
        if record and not self.settings.knows_the_game:
            self.change(knows_the_game=True)
        if record and not record.practice:
            self._learn([*earlier, record])

    def delete_game(self, key: str | None) -> None:
        """With None, all of this profile's. What the coach learnt from them goes too."""
        if self.records.delete(key):
            self._learn(self.records.games(), afresh=True)

    def own_reflexes(self) -> Reflexes | int:
        """As the coach has fitted them, or how many more games that takes."""
        return read_fit(Reflexes, self._folder)

    def _learn(self, games: Sequence[GameRecord], afresh: bool = False) -> None:
        learning = self.coach.learn(games, self.records.saved_games(), afresh)
        self.work(learning.result, lambda _: self._follow_coach())

    def _follow_coach(self) -> None:
        speeds = {f"even_{rule_set}_ms": ms for rule_set, ms in self.coach.even_ms.items()}
        self.change(**{name: ms for name, ms in speeds.items() if getattr(self.settings, name) != ms})
        self.opponent = self.coach.paced(self.opponent)
        if self.coach.trouble and not self.records.trouble:  # One notice is enough for one full disk.
            self.notices.show(self.coach.trouble)
        self.coach.trouble = ""

    # Background work

    def work(
        self,
        job: Callable[[], Result],
        then: Callable[[Result], object],
        failed: Callable[[str], object] | None = None,
    ) -> None:
        """Do something slow while the window stays alive. The callbacks run in a later frame."""
        self.jobs.append((in_background(job), then, failed or self.notices.show))

    def _finish_jobs(self) -> bool:
        done = [job for job in self.jobs if job[0].done()]
        for job in done:
            self.jobs.remove(job)
            future, then, failed = job
            if error := future.exception():
                failed(reason(error))
            else:
                then(future.result())
        return bool(done)
