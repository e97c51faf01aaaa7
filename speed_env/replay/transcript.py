"""A game's events as text."""

from collections.abc import Iterable, Iterator, Sequence

from speed_env.painter.text import PILE_NAMES, card_text, table_text
from speed_env.support.seats import AGENTS
from speed_env.table import Event, Table
from speed_env.user_text import set_apart


def event_text(event: Event, table: Table, names: Sequence[str] = AGENTS) -> str:
    """One event in words; `table` is as the event's tick left it."""
    by_seat = event.seat is not None
    who = "" if event.seat is None else set_apart(names[event.seat])
    s, is_, whose = ("", "are", "Your") if who == "You" else ("s", "is", f"{who}'s")
    card, pile = card_text(event.card), PILE_NAMES[event.move.pile] if event.move else ""
    tops = " and ".join(card_text(top) for top in table.tops)
    rounds = [seat.rounds_won for seat in table.seats][:: -1 if event.seat else 1]
    score = f", {rounds[0]}–{rounds[1]}" if rounds[0] == table.rules.rounds_to_win else " by forfeit"
    left = " to ".join(str(seat.cards_left) for seat in table.seats)
    ahead = " ahead" if event.is_ahead else ""
    return {
        "deal": f"round {table.round + 1} is dealt",
        "throw": f"{who} throw{s} {card}{ahead} at the {pile} pile",
        "land": f"{who} play{s} {card} on the {pile}{ahead and ', thrown ahead'} ({left})",
        "forced": f"hold limit: {card} is played for {who} on the {pile} ({left})",
        "race_lost": f"{who} {is_} too late with {card} on the {pile}",
        "misplay": f"{whose} {card} does not fit on the {pile}",
        "missed": f"{whose} {card}, thrown ahead, does not fit on the {pile}",
        "called_back": f"{whose} {card} is called back",
        "stuck": f"no card fits {tops}",
        "reshuffle": "the buried cards are reshuffled",
        "flip": f"flip: {tops}",
        "stock_flip": f"dead table, the stocks flip: {tops}",
        "round_over": f"{who} take{s} round {table.round + 1}"
        if by_seat
        else "dead table: the round is drawn",
        "game_over": f"{who} win{s}{score}" if by_seat else "the game is a draw",
    }[event.kind]


def transcript(moments: Iterable[tuple[Table, Sequence[Event]]], names: Sequence[str]) -> Iterator[str]:
    """A game's lines: each event but the usual throws, and the table after each deal."""
    for table, events in moments:
        for event in events:
            if event.is_told:
                yield f"{event.at_ms / 1000:7.2f}  {event_text(event, table, names)}"
            if event.kind == "deal":
                yield from (" " * 11 + row for row in table_text(table, names).splitlines()[1:])
