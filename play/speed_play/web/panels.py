"""What the panel over a waiting table says, and which buttons it has."""

from collections.abc import Sequence

from speed_env.rules import PRESETS
from speed_play.coach import wording
from speed_play.web.people import RoomSettings, Visitor, names_of
from speed_play.web.protocol import Message, Wish
from speed_play.web.race import Race
from speed_play.web.sight import as_seen_by

Button = tuple[str, Wish]


def panel_for(
    visitor: Visitor, settings: RoomSettings, visitors: list[Visitor], race: Race | None
) -> Message:
    names = names_of(settings, visitors)[:: -1 if visitor.is_turned else 1]
    other = next((each for each in visitors if each is not visitor), None)
    if settings.mode == "friend" and other is None:
        return _panel("Invite a friend", "Send this link, or show the code. It is good for one friend.")
    if race is None or not race.shown:
        house = "" if settings.rules == PRESETS[settings.rule_set] else " with house rules"
        terms = f"{settings.rule_set.capitalize()} rules{house}{', Strict' if settings.is_strict else ''}."
        panel = _panel(f"You and {names[1]}" if other else "Ready?", terms, ("Start", "play"))
    elif race.is_running or (race.table.phase != "over" and any(each.wish == "new" for each in visitors)):
        panel = _pause(visitor, other, names[1])
    else:
        panel = _result(visitor, other, race, names)
    is_asked = other and other.wish == "new" and not panel["figures"]
    if other and other.connection is None:
        panel["text"] = f"{names[1]} has lost the connection."
    elif other and visitor.wish != "wait" and other.wish == "wait":
        panel["text"] = f"{panel['text']} Waiting for {names[1]}…".strip()
    elif other and other.wish != "wait" and visitor.wish == "wait" and not is_asked:
        panel["text"] = f"{panel['text']} {names[1]} is ready.".strip()
    if not is_asked:
        panel["buttons"] = [button for button in panel["buttons"] if button[1] != visitor.wish]
    return panel


def _panel(title: str, text: str = "", *buttons: Button) -> Message:
    return {"title": title, "text": text, "buttons": buttons, "figures": (), "isGood": False}


def _pause(visitor: Visitor, other: Visitor | None, other_name: str) -> Message:
    if other and other.wish == "new":
        return _panel(f"{other_name} asks for a new game", "", ("New game", "new"), ("Go on", "play"))
    if visitor.wish == "new":
        return _panel("You asked for a new game", "", ("Go on with this one", "play"))
    if visitor.wish == "play":
        return _panel("Paused")
    return _panel("Paused", "", ("Resume", "play"), ("New game", "new"))


def _result(visitor: Visitor, other: Visitor | None, race: Race, names: Sequence[str]) -> Message:
    table = as_seen_by(visitor, race.table)
    again = "Next round" if table.phase != "over" else "Rematch" if other else "Play again"
    if race.match.failure:  # Why is for the terminal: it may name the server's files.
        return _panel(f"{names[1]} stopped", "This game does not count.", (again, "play"))
    is_alone = len(visitor.seats) == 1
    figures = wording.result_figures(table, [race.judge.presses[seat] for seat in visitor.seats])
    reactions = (race.tallies[seat].analyst.found.median_ms() for seat in visitor.seats)
    figures.append(("Reaction", " · ".join(map(wording.duration, reactions))))
    remarks = [wording.DEAD_TABLE] if table.winner is None else []
    if race.was_uneven:
        remarks.append("The race was uneven: a connection was too slow.")
    panel = _panel(wording.headline(table, names, is_alone), " ".join(remarks), (again, "play"))
    return panel | {"figures": figures, "isGood": table.winner == 0 or (table.winner == 1 and not is_alone)}
