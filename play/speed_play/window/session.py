"""What all screens share: the profile in use, with its settings, records and coach, and background work."""

from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any, Literal, TypeVar

from speed_env.errors import InputError
from speed_env.reflexes import ME
from speed_env.support.background import in_background, reason
from speed_env.support.compiling import compiler
from speed_play.coach.coach import Coach
from speed_play.storage import profiles
from speed_play.storage.database import is_deleted
from speed_play.storage.ladder import Prize, prize_in_use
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
        self.scores: dict[tuple[str, str], tuple[int, int]] = {}
        """The games that each two people have won, by their names."""
        self._has_news_to_save = False
        self._records_by_folder: dict[Path, Records] = {}
        """Kept, since they hold whatever could not be written yet."""
        self._open_profile(profiles.last_chosen())

    # Profiles

    @property
    def profile(self) -> profiles.Profile:
        return profiles.Profile.of(self.records.folder, self.settings)

    def records_in(self, folder: Path) -> Records:
        return self._records_by_folder.setdefault(folder, Records(folder, self.notices.show))

    def _open_profile(self, folder: Path) -> None:
        self.records = self.records_in(folder)
        self.settings = settings = self.records.settings()
        self.coach = Coach(self.records)
        self.opponent = Opponent(settings.opponent).at(
            settings.reaction_ms, ME if settings.at_my_speed else ""
        )
        if not self.opponent.is_remembered:
            self.opponent = Opponent(LEVELS[0])

    def switch_profile(self, folder: Path) -> None:
        self.save()
        try:
            profiles.choose(folder)
        except (OSError, InputError) as error:
            self.notices.show(f"The choice of profile is not being saved. {error}")
        left = self.settings if is_deleted(self.records.folder) else self.records.settings()
        self._open_profile(folder)
        self.change(window_width=left.window_width, window_height=left.window_height)
        self.load_opponent()

    def delete_profile(self, then: Path) -> None:
        """The present one. `then` takes its place."""
        folder = self.records.folder
        self.switch_profile(then)
        try:
            profiles.delete(folder)
        except OSError as error:
            self.notices.show(f"The profile could not be deleted. {error}")
        else:
            del self._records_by_folder[folder]

    def leave_deleted_profile(self) -> bool:
        """Says whether another window had deleted the one in use."""
        if not is_deleted(self.records.folder):
            return False
        gone = self.profile
        del self._records_by_folder[gone.folder]
        self.switch_profile(profiles.last_chosen())
        self.notices.show(
            f"{gone.name} was deleted in another window, so you now play as {self.profile.name}."
        )
        return True

    def save(self) -> None:
        self.coach.wait()
        for records in self._records_by_folder.values():
            records.save()

    # Settings

    def change(self, **settings: Any) -> None:
        self.settings = self.settings.model_copy(update=settings)
        self.records.remember(settings)
        self._has_news_to_save = True

    def choose(self, opponent: Opponent) -> None:
        self.opponent = opponent
        if opponent.is_remembered:
            at_my_speed = opponent.my_speed == ME
            self.change(opponent=opponent.source, reaction_ms=opponent.reaction_ms, at_my_speed=at_my_speed)

    def prize(self, setting: Literal["card_back", "felt"]) -> Prize:
        return prize_in_use(setting, getattr(self.settings, setting))

    def load_opponent(self) -> None:
        last = self.opponent

        def keep(ready: Opponent) -> None:
            if self.opponent == last:
                self.opponent = ready

        def give_up(why: str) -> None:
            self.notices.show(f"Your last opponent could not be loaded. {why}")
            keep(Opponent(LEVELS[0]))

        self.work(last.ready, keep, give_up)

    # Games

    def save_game(self, saved: SavedGame, record: GameRecord | None) -> None:
        """Store a game that has ended or been left."""
        self.records.add(record, saved)
        if record and not self.settings.knows_the_game:
            self.change(knows_the_game=True)
        if record and not record.practice:
            self.work(self.coach.learn(record.rules).result, lambda _: None)

    def note_seen(self, seed: int, guest: str | None = None) -> None:
        self.records.note_seen(seed)
        self._has_news_to_save = True
        if guest and (profile := profiles.named(guest)):
            self.records_in(profile.folder).note_seen(seed)
            self.records_in(profile.folder).save()

    def delete_game(self, key: str | None) -> None:
        """With None, all of this profile's. What the coach learnt from them goes too."""
        if self.records.delete(key):
            self.work(self.coach.learn(None).result, lambda _: None)

    # Background work

    def work(
        self,
        job: Callable[[], Result],
        then: Callable[[Result], object],
        failed: Callable[[str], object] | None = None,
    ) -> None:
        """Do something slow while the window stays alive. The callbacks run in a later frame."""
        future = in_background(compiler(is_allowed=False)(job))
        self.jobs.append((future, then, failed or self.notices.show))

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
