"""A game's events as text."""

from collections.abc import Iterable, Iterator, Sequence

from speed_env.errors import printable
from speed_env.painter.text import PILE_NAMES, card_text, table_text
from speed_env.support.seats import AGENTS
from speed_env.table import Event, Table


def event_text(event: Event, table: Table, names: Sequence[str] = AGENTS) -> str:
    """One event in words; `table` is as the event's tick left it."""
    by_seat = event.seat is not None
    who = "" if event.seat is None else printable(names[event.seat])
    card, pile = card_text(event.card), PILE_NAMES[event.move.pile] if event.move else ""
    tops = " and ".join(card_text(top) for top in table.tops)
    rounds = [seat.rounds_won for seat in table.seats][:: -1 if event.seat else 1]
    score = f", {rounds[0]}–{rounds[1]}" if rounds[0] == table.rules.rounds_to_win else " by forfeit"
    left = " to ".join(str(seat.cards_left) for seat in table.seats)
    ahead = " ahead" if event.is_ahead else ""
    return {
        "deal": f"round {table.round + 1} is dealt",
        "throw": f"{who} throws {card}{ahead} at the {pile} pile",
        "land": f"{who} plays {card} on the {pile}{ahead and ', thrown ahead'} ({left})",
        "forced": f"hold limit: {card} is played for {who} on the {pile} ({left})",
        "race_lost": f"{who} is too late with {card} on the {pile}",
        "misplay": f"{who}'s {card} does not fit on the {pile}",
        "missed": f"{who}'s {card}, thrown ahead, does not fit on the {pile}",
        "called_back": f"{who}'s {card} is called back",
        "stuck": f"no card fits {tops}",
        "reshuffle": "the buried cards are reshuffled",
        "flip": f"flip: {tops}",
        "stock_flip": f"dead table, the stocks flip: {tops}",
        "round_over": f"{who} takes round {table.round + 1}" if by_seat else "dead table: the round is drawn",
        "game_over": f"{who} wins{score}" if by_seat else "the game is a draw",
    }[event.kind]


def transcript(moments: Iterable[tuple[Table, Sequence[Event]]], names: Sequence[str]) -> Iterator[str]:
    """A game's lines: each event but the usual throws, and the table after each deal."""
    for table, events in moments:
        for event in events:
            if event.is_told:
                yield f"{event.at_ms / 1000:7.2f}  {event_text(event, table, names)}"
            if event.kind == "deal":
                yield from (" " * 11 + row for row in table_text(table, names).splitlines()[1:])
