"""The players that a command names, and notes on everything that was passed over."""

import dataclasses
import fnmatch
import itertools
import os
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from speed_agents.policies.entry_files import is_hidden, is_litter, is_tournament, paths_under
from speed_agents.policies.spelling import BEST_OF_RUN, Spelling, is_folder, player_of_folder, shipped
from speed_agents.policy import CODE_REFLEXES, split_at_reflexes
from speed_agents.tournament.entering import hand_ins
from speed_agents.tournament.entering.archives import is_archive
from speed_agents.tournament.entering.candidates import players_among
from speed_agents.tournament.entering.entrants import (
    MAX_PLAYERS,
    Entrant,
    copy_of,
    enter_copy,
    enter_file,
    shortened,
    source_of,
)
from speed_agents.tournament.notes import Note
from speed_env.errors import InputError, errors_from
from speed_env.reflexes import Reflexes
from speed_env.user_text import printable

MAX_FILES_SEARCHED = 20_000
_HAND_INS = "a folder, a .zip or .tar.gz, a .py file or a policy file"


def enter_alone(text: str, scratch: Path) -> Entrant:
    """For a command that takes one player, so that a run's folder is its best policy."""
    spelling, field = Spelling.parse(text), Field(scratch)
    field.add(text, is_one_player=not is_folder(spelling.source))
    if len(field.entrants) != 1:
        raise InputError(
            "; ".join([f"{text} holds {len(field.entrants)} players, not one", *map(str, field.notes)])
        )
    for note in field.notes:
        print(printable(str(note)), file=sys.stderr)
    return field.entrants[0]


class Field:
    """`reflexes` take the place of everyone's own. `code_reflexes` are for a bot that is given none."""

    def __init__(
        self,
        scratch: Path,
        reflexes: Reflexes | None = None,
        excluded: Sequence[str] = (),
        code_reflexes: Reflexes = CODE_REFLEXES,
    ) -> None:
        self.entrants: list[Entrant] = []
        self.notes: list[Note] = []
        self.classes: list[Path] = []
        self.refused_hand_ins = 0
        self.are_challengers = False
        """Whether those that are added from now on are."""
        self._scratch, self._reflexes, self._code_reflexes = scratch, reflexes, code_reflexes
        self._excluded = dict.fromkeys(excluded, 0)

    def add(self, text: str, *, is_one_player: bool = False) -> None:
        """A player, or every player under a folder."""
        spelling, typed, suffix = self._parse(text)
        if is_folder(typed) and spelling.suffix != ".toml" and not is_one_player:
            self._add_folder(Path(os.path.expanduser(typed)), spelling.reflexes, suffix)
        elif not self.excludes(spelling.with_class + suffix, typed, shortened(spelling.with_class)):
            self._take(self._enter(spelling), spelling.reflexes, suffix)
        self._check_size()

    def add_class(self, text: str) -> None:
        """Each hand-in in it is one entry."""
        spelling, typed, suffix = self._parse(text)
        if not os.path.isdir(folder := Path(os.path.expanduser(typed))):
            raise InputError(f"--class takes a folder that holds the entries, and {typed} is none")
        self.classes.append(folder)
        paths = [path for path in sorted(folder.iterdir()) if not is_hidden(path.name)]
        paths = [path for path in paths if not is_litter(path.name) and not is_tournament(path)]
        if not paths:
            raise InputError(f"{folder} holds no entry, which is {_HAND_INS}")
        names = {path: path.name if path.is_dir() else hand_ins.name_of(path.name) for path in paths}
        # A closing slash tells a folder from its zip.
        names = {
            p: name
            for p, name in names.items()
            if not self.excludes(p.name, name, f"{name}/" if p.is_dir() else name)
        }
        if len(names) > 4 * MAX_PLAYERS:
            raise InputError(f"{folder} holds {len(names):,} entries, and the limit is {MAX_PLAYERS} players")
        for path, name in names.items():
            if not path.is_dir() and (name == path.name or not path.is_file()):
                self._leave_out(path.name, f"an entry is {_HAND_INS}")
                continue
            try:
                if twins := [other.name for other in names if names[other] == name and other != path]:
                    raise InputError(f"{twins[0]} has the same name: remove or --exclude one of the two")
                own = f"{name} (entry)" if name.lower() in shipped() else name
                entrant = hand_ins.enter_hand_in(path, self._scratch, self.notes.append).named(own, own)
                self._take(entrant, spelling.reflexes, suffix)
            except InputError as error:
                self._leave_out(path.name, str(error))
                self.refused_hand_ins += 1
            self._check_size()

    def _leave_out(self, what: str | Path, why: str) -> None:
        self.notes.append(Note(why, str(what), "left out"))

    def excludes(self, *names: str) -> bool:
        """The first name is the one to note."""
        patterns = [
            pattern
            for pattern, name in itertools.product(self._excluded, names)
            if pattern.lower() == name.lower() or fnmatch.fnmatchcase(name.lower(), pattern.lower())
        ]
        for pattern in patterns:
            self._excluded[pattern] += 1
        if patterns:
            self._leave_out(names[0], f"--exclude {patterns[0]}")
        return bool(patterns)

    def finished(self) -> list[Entrant]:
        """With names that tell them apart."""
        self.notes += [
            Note(f"--exclude {pattern} matches no one")
            for pattern, uses in self._excluded.items()
            if not uses
        ]
        names: list[str] = []
        for entrant in self.entrants:
            numbered = (f"{entrant.name} ({count})" for count in itertools.count(2))
            names.append(
                next(name for name in itertools.chain([entrant.name], numbered) if name not in names)
            )
        shorts = Counter(each.short_name for each in self.entrants)
        return [
            each.named(
                name,
                each.short_name if shorts[each.short_name] == 1 and each.short_name not in names else name,
            )
            for each, name in zip(self.entrants, names, strict=True)
        ]

    def _parse(self, text: str) -> tuple[Spelling, str, str]:
        """A spelling, its source as it was typed, and the `@reflexes` that the name should carry."""
        spelling = Spelling.parse(text)
        typed, tail = (text if is_folder(text) else text.strip()), None
        if spelling.reflexes is not None:
            typed, tail = split_at_reflexes(spelling.lasting(text))
        if self._reflexes is None:
            return spelling, typed, f"@{tail.strip()}" if tail else ""
        if spelling.reflexes not in (None, self._reflexes):
            self.notes.append(Note(f"--reflexes takes the place of the reflexes in {typed}@{tail}"))
        return dataclasses.replace(spelling, reflexes=self._reflexes), typed, ""

    def _enter(self, spelling: Spelling) -> Entrant:
        if spelling.suffix != ".toml":
            return enter_file(spelling)
        file = spelling.existing_file()
        with errors_from(file.parent):
            copy = copy_of(file.parent, self._scratch)
        try:
            entrant = enter_copy(copy, file.name, source_of(file.parent.resolve()))
        except InputError as error:
            raise InputError(str(error).replace(str(copy), str(file.parent))) from None
        return entrant.named(str(file.parent), file.parent.resolve().name)

    def _take(self, entrant: Entrant, reflexes: Reflexes | None, suffix: str) -> None:
        if entrant.bot_file and not entrant.bot_file.is_onnx:
            reflexes = reflexes or self._code_reflexes
        entrant = entrant.at(reflexes).named(entrant.name + suffix, entrant.short_name + suffix)
        self.entrants.append(dataclasses.replace(entrant, is_challenger=self.are_challengers))

    def _check_size(self) -> None:
        if len(self.entrants) > MAX_PLAYERS:
            raise InputError(f"a tournament takes at most {MAX_PLAYERS} players")

    def _add_folder(self, folder: Path, reflexes: Reflexes | None, suffix: str) -> None:
        found = filter(Path.is_file, paths_under(folder, hidden_too=False))
        files = list(itertools.islice(found, MAX_FILES_SEARCHED + 1))
        if len(files) > MAX_FILES_SEARCHED:
            raise InputError(f"{folder} holds over {MAX_FILES_SEARCHED:,} files: name a folder of players")
        files = [path for path in files if not _is_a_runs_own(path)]
        players, used = players_among(files, folder, self.notes.append)
        if not players:
            raise InputError(
                f"{folder} holds no player: no .py file with a subclass of Bot, bot.toml or policy file"
                + ("; for a folder of archives, use --class" if any(map(is_archive, files)) else "")
            )
        tops = Counter(path.relative_to(folder).parts[0] for path in players)
        for path in players:
            inside = path.relative_to(folder)
            short = inside.parts[0] if tops[inside.parts[0]] == 1 else inside.as_posix()
            if not self.excludes(
                str(path), inside.parts[0], f"{inside.parts[0]}/", inside.as_posix(), path.name
            ):
                try:
                    entrant = self._enter(Spelling(str(path), None, None))
                    self._take(entrant.named(entrant.name, short), reflexes, suffix)
                except InputError as error:
                    self._leave_out(path, str(error).removeprefix(f"{path}: "))
        for name in sorted({path.relative_to(folder).parts[0] for path in set(files) - used} - tops.keys()):
            if (folder / name).is_dir() or name.lower().endswith((".py", ".ipynb")):
                self._leave_out(folder / name, "no bot was found in it")
            elif is_archive(folder / name):
                self._leave_out(folder / name, "--class enters archives")
        self.notes += [
            Note(
                f"{path.parent} is a run, so its checkpoints play too: for its best policy alone, name {path}"
            )
            for path in players
            if path.name == BEST_OF_RUN
            and player_of_folder(str(path.parent))
            and (path.parent / "checkpoints").is_dir()
        ]


def _is_a_runs_own(path: Path) -> bool:
    """What a training run keeps beside its policies is no player, and needs no remark."""
    inside = path.parent if path.parent.name == "tensorboard" else path
    is_named = inside.name in ("checkpoint.npz", "model.zip", "tensorboard")
    return is_named and (inside.parent / "config.toml").is_file()
