"""Choosing who is playing, and making, renaming, resetting and deleting profiles."""

import functools
from collections.abc import Callable

from pygame import Rect

from speed_env.errors import InputError
from speed_env.painter.fonts import can_draw
from speed_env.painter.theme import BLACK, GOLD, LABEL, MUTED, SMALL, TEXT, faded
from speed_env.user_text import is_plain
from speed_play.storage import profiles
from speed_play.storage.profiles import MAX_NAME_LENGTH, Profile
from speed_play.window.app import App
from speed_play.window.screens.base import Answer, Dialog, Page, confirm
from speed_play.window.ui.widgets import Column, Tool, Ui


class NameDialog(Dialog):
    """With nothing typed the profile keeps its name, so a tablet needs no keyboard."""

    takes_text = True
    field_height = 68

    def __init__(
        self, app: App, title: str, profile: Profile, then: Callable[[str], object], is_new: bool = False
    ) -> None:
        text = f"Type a name of up to {MAX_NAME_LENGTH} characters."
        super().__init__(app, title, text, [Answer("OK", self._accept), Answer("Cancel")])
        self._profile, self._then, self._typed = profile, then, ""
        self._own_folder = None if is_new else profile.folder

    def type(self, text: str) -> None:
        typed = "".join(filter(is_plain, text))
        if all(map(can_draw, typed)):
            self._typed = (self._typed + typed).lstrip()[:MAX_NAME_LENGTH]
        else:
            self.text = "No font on this computer has that character."

    def key(self, key: str) -> None:
        if key == "backspace":
            self._typed = self._typed[:-1]
        elif key != "space":
            super().key(key)

    def _accept(self) -> None:
        name = self._typed.strip() or self._profile.name
        if (holder := profiles.named(name)) and holder.folder != self._own_folder:
            self.text = f"There is a profile called {holder.name} already."
            self.app.open(self)
        else:
            self._then(name)

    def draw_field(self, ui: Ui, column: Column) -> None:
        field = column.take(48, 20)
        ui.box(field, faded(BLACK, 0.34), 11)
        ui.box(field, GOLD, 11, 2)
        at, room = (field.left + ui.px(16), field.centery), field.width - ui.px(32)
        shown = ui.text(
            self._typed or self._profile.name, at, LABEL, TEXT if self._typed else MUTED, width=room
        )
        caret = shown.right + 1 if self._typed else at[0] - ui.px(3)
        ui.box(Rect(caret, field.top + ui.px(12), ui.px(2), field.height - ui.px(24)), TEXT)


def ask_for_new_profile(app: App, then: Callable[[Profile], object]) -> None:
    def with_room(use: Callable[[Profile], object]) -> None:
        try:
            new = profiles.unused_profile()
        except InputError as error:
            app.notices.show(str(error))
        else:
            use(new)

    def create(name: str, new: Profile) -> None:
        records = app.records_in(new.folder)
        records.remember({"profile_name": name})
        records.save()
        then(new)

    def accept(name: str) -> None:
        with_room(
            functools.partial(create, name)
        )  # Afresh, since another window may have made one meanwhile.

    with_room(lambda new: app.open(NameDialog(app, "New profile", new, accept, is_new=True)))


class ProfilesScreen(Page):
    title = "Profiles"

    def __init__(self, app: App) -> None:
        super().__init__(app)
        self._profiles = profiles.all_profiles()
        self.controls.focus = "Back"

    def _switch(self, profile: Profile) -> None:
        self.app.switch_profile(profile.folder)
        self.leave()

    def _name(self, name: str) -> None:
        self.app.change(profile_name=name)
        self.app.records.save()
        self._profiles = profiles.all_profiles()

    def _add(self) -> None:
        ask_for_new_profile(self.app, self._switch)

    def _rename(self) -> None:
        self.app.open(NameDialog(self.app, "Rename", self.app.profile, self._name))

    def _reset(self) -> None:
        def reset() -> None:
            self.app.delete_game(None)
            self.app.change(card_back="", felt="")

        text = (
            f"All the games of {self.app.profile.name} are deleted for good, with the best times, the place "
            "on the ladder, its prizes and what the coach has learnt. The settings stay."
        )
        confirm(self.app, "Reset this profile?", text, Answer("Reset", reset))

    def _delete(self) -> None:
        def delete() -> None:
            others = (each for each in self._profiles if each.folder != self.app.profile.folder)
            self.app.delete_profile(then=next(others).folder)
            self._profiles = profiles.all_profiles()

        text = f"{self.app.profile.name} is deleted for good, with all its games and settings."
        confirm(self.app, "Delete this profile?", text, Answer("Delete", delete))

    def draw_body(self, ui: Ui, column: Column) -> None:
        column.paragraph("Each has its own records, ladder, settings and coach.", SMALL, MUTED)
        for profile in self._profiles:
            rect, is_present = column.take(54, 6), profile.folder == self.app.profile.folder
            ui.row(rect, f"Profile: {profile.name}", functools.partial(self._switch, profile), is_present)
            ui.row_text(rect, profile.name, "", rect.width - ui.px(56))
            if is_present:
                tools = [Tool("Rename", "person", self._rename), Tool("Reset", "flip", self._reset)]
                if len(self._profiles) > 1:
                    tools.append(Tool("Delete", "trash", self._delete))
                ui.tools(column.take(56, 10), tools)
        column.take(6)
        ui.button(column.take(48), "New profile", self._add, "plus")
