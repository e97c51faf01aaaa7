"""From a tournament's options and its folder to the tournament that is to be run."""

import contextlib
import copy
import dataclasses
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

from speed_agents.policies.spelling import Spelling
from speed_agents.tournament.entering.field import Field
from speed_agents.tournament.entering.hand_ins import name_of
from speed_agents.tournament.notes import Note
from speed_agents.tournament.options import Options, conditions_of, confinement_of, limits_of, names_in
from speed_agents.tournament.running import Tournament
from speed_agents.tournament.schedule import check_max_failures
from speed_agents.tournament.scratch import scratch_space
from speed_agents.tournament.stored import copies, old_entries
from speed_agents.tournament.stored.folder import TournamentFolder
from speed_agents.tournament.stored.roster import admit
from speed_agents.tournament.stored.schedule_file import Setup
from speed_env.errors import InputError, flag, one_of, shown
from speed_env.reflexes import NAMED, Reflexes

USUAL_FIELD = [*NAMED, "champion"]
"""Ratings are quoted from it, so newer players stay out."""


@contextlib.contextmanager
def opened(players: Any, given: Options) -> Iterator[Tournament]:
    """It has run no user's code, and written nothing. None is as good as leaving an option out."""
    known = Options.__annotations__
    options = cast(Options, {one_of("option", key, known): v for key, v in given.items() if v is not None})
    if "out" in options and "resume" in options:
        raise InputError("give either out or resume")
    places = names_in("out", [options[key] for key in ("out", "resume") if key in options])
    if "" in places:
        raise InputError("the results folder needs a name: the current one is .")
    folder = TournamentFolder(Path(places[0]).expanduser()) if places else None
    setup, classes = _setup_of(options, folder), names_in("classes", options.get("classes", ()))
    with scratch_space() as scratch:
        field = _field_of(names_in("players", players), classes, options, setup, scratch)
        for entry, entrant in itertools.product(setup.entries, field.entrants):
            if entrant.name == entry.name or entrant.source == entry.source:
                old_entries.note_files(entry, entrant)
        anew = {entrant.name for entrant in field.entrants}
        anew |= {name_of(note.about) for note in field.notes if note.about}
        if folder and "resume" in options:
            _add_stored_players(field, setup, folder, scratch)
        entrants, changes = admit(setup.entries, field.finished())
        kept = [note for note in setup.notes if "resume" in options and name_of(note.about) not in anew]
        setup.notes = list(dict.fromkeys([*kept, *field.notes]))
        confinement = confinement_of(options, setup.limits, [*field.classes, *places])
        is_rerun = bool(folder and folder.setup and folder.setup.entries)
        yield Tournament(entrants, changes if is_rerun else [], setup, folder, confinement, scratch)


def _setup_of(options: Options, folder: TournamentFolder | None) -> Setup:
    stored = folder and folder.setup
    if folder and not stored and "resume" in options:
        raise InputError(f"{folder.path} holds no tournament: it has no tournament.json")
    conditions = conditions_of(options, stored.conditions if stored else None)
    reflexes = Reflexes.parse(options["reflexes"]) if "reflexes" in options else None
    setup = copy.deepcopy(stored) if stored else Setup.new(conditions)
    setup.games, setup.limits = options.get("games", setup.games), limits_of(options, setup.limits)
    setup.max_failures = check_max_failures(options.get("max_failures", setup.max_failures))
    setup.reflexes = reflexes or setup.reflexes
    if folder and stored:
        found = stored.difference(conditions, setup)
        for entry in stored.playing:
            if reflexes and entry.reflexes != reflexes:
                found = found or f"{shown(entry.name)} had reflexes '{entry.reflexes}', not '{reflexes}'"
        if found:
            raise InputError(
                f"{folder.path} holds another tournament: {found}. To go on with it, leave that setting out; "
                "for a new one, choose another folder"
            )
    return setup


def _field_of(named: list[str], classes: list[str], options: Options, setup: Setup, scratch: Path) -> Field:
    field = Field(
        scratch, setup.reflexes, names_in("exclude", options.get("exclude", ())), setup.code_reflexes
    )
    is_resumed, is_gauntlet = "resume" in options, flag("gauntlet", options.get("gauntlet", False))
    if is_resumed and not (named or classes):
        if is_gauntlet:
            raise InputError("with --resume, --gauntlet is for the players that you add: name one")
        if not setup.entries:
            raise InputError("that tournament was stopped before it had its entries: run its command again")
    elif not (named or classes):
        named = USUAL_FIELD.copy()
    was_gauntlet = any(entry.is_challenger for entry in setup.playing)
    field.are_challengers = is_gauntlet or was_gauntlet
    for each in classes:
        field.add_class(each)
    if is_gauntlet or (was_gauntlet and not is_resumed):
        challenger = None if classes else named.pop(0)
        if challenger is not None:
            field.add(challenger)
        if not named and not is_resumed:
            named = [name for name in USUAL_FIELD if Spelling.parse(name) != Spelling.parse(challenger or "")]
    field.are_challengers = False
    for text in named:
        field.add(text)
    return field


def _add_stored_players(field: Field, setup: Setup, folder: TournamentFolder, scratch: Path) -> None:
    """One that was named again takes the place of its stored self."""
    named = {entrant.name: place for place, entrant in enumerate(field.entrants)}
    stored = {entry.name for entry in setup.entries}
    refused = {name_of(note.about) for note in field.notes if note.kind == "left out"}
    renamed = {
        (each.source, each.reflexes): place
        for place, each in enumerate(field.entrants)
        if each.files and each.name not in stored
    }
    for entry in setup.playing:
        if (place := named.get(entry.name, renamed.pop((entry.source, entry.reflexes), None))) is not None:
            field.entrants[place] = dataclasses.replace(
                field.entrants[place], is_challenger=entry.is_challenger
            )
        elif not field.excludes(entry.name, entry.short_name):
            if entry.name in refused:
                field.notes.append(Note("the version that was entered before plays on", entry.name))
            if entry.original:
                found = old_entries.original_of(entry) or old_entries.without_original(
                    entry, folder.copies, scratch
                )
            else:
                found = copies.from_copy(entry, folder.copies, scratch)
            field.entrants.append(entry.standing_for(found))
