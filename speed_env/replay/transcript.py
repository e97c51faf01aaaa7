"""Tables and events as text."""

from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len, set_cell_size

from speed_env.errors import printable
from speed_env.support.seats import AGENTS
from speed_env.table import RANK_NAMES, SUIT_SIGNS, Event, Table, rank_of, suit_of

_PILES = ("left", "right")


def card_text(card: int | None) -> str:
    return "--" if card is None else RANK_NAMES[rank_of(card) - 1] + SUIT_SIGNS[suit_of(card)]


def _cards_text(cards: Iterable[int | None]) -> str:
    return " ".join(f"{card_text(card):>3}" for card in cards)


def table_text(table: Table, names: Sequence[str] = AGENTS) -> str:
    """Both hands and the centre, the second seat on top."""
    names = [printable(name) for name in names]
    width = max(cell_len(name) for name in (*names, "centre"))
    rows = []
    for name, seat in zip(names, table.seats, strict=True):
        row = set_cell_size(name, width)
        row += f"  {_cards_text(seat.hand)}   stock {seat.stock:>2}, rounds won {seat.rounds_won}"
        if seat.flight:
            slot, pile = seat.flight.move
            row += f", {card_text(seat.hand[slot])} flying to the {_PILES[pile]}"
        rows.append(row)
    centre = f"{'centre':<{width}}  {_cards_text(table.tops):^19}   side piles {table.seats[0].side_pile}"
    if table.flip_ms is not None:
        centre += f", flip in {table.flip_ms - table.now_ms} ms"
    heading = f"{table.now_ms / 1000:.2f} s, round {table.round + 1}"
    if table.phase in ("round_over", "over"):
        heading += ": drawn" if table.winner is None else f": won by {names[table.winner]}"
    return "\n".join((heading, rows[1], centre, rows[0]))


def event_text(event: Event, table: Table, names: Sequence[str] = AGENTS) -> str:
    """One event in words; `table` is as the event's tick left it."""
    by_seat = event.seat is not None
    who = "" if event.seat is None else printable(names[event.seat])
    card, pile = card_text(event.card), _PILES[event.move.pile] if event.move else ""
    tops = " and ".join(card_text(top) for top in table.tops)
    rounds = [seat.rounds_won for seat in table.seats][:: -1 if event.seat else 1]
    score = f", {rounds[0]}–{rounds[1]}" if rounds[0] == table.rules.rounds_to_win else " by forfeit"
    left = " to ".join(str(seat.cards_left) for seat in table.seats)
    return {
        "deal": f"round {table.round + 1} is dealt",
        "throw": f"{who} throws {card} at the {pile} pile",
        "land": f"{who} plays {card} on the {pile} ({left})",
        "forced": f"hold limit: {card} is played for {who} on the {pile} ({left})",
        "race_lost": f"{who} is too late with {card} on the {pile}",
        "misplay": f"{who}'s {card} does not fit on the {pile}",
        "called_back": f"{who}'s {card} is called back",
        "stuck": f"no card fits {tops}",
        "reshuffle": "the buried cards are reshuffled",
        "flip": f"flip: {tops}",
        "stock_flip": f"dead table, the stocks flip: {tops}",
        "round_over": f"{who} takes round {table.round + 1}" if by_seat else "dead table: the round is drawn",
        "game_over": f"{who} wins{score}" if by_seat else "the game is a draw",
    }[event.kind]


def transcript(moments: Iterable[tuple[Table, Sequence[Event]]], names: Sequence[str]) -> Iterator[str]:
    """A game's lines: each event but the throws, and the table after each deal."""
    for table, events in moments:
        for event in events:
            if event.kind != "throw":
                yield f"{event.at_ms / 1000:7.2f}  {event_text(event, table, names)}"
            if event.kind == "deal":
                yield from (" " * 11 + row for row in table_text(table, names).splitlines()[1:])
