"""Cards and tables as text."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len, set_cell_size

from speed_env.support.seats import AGENTS
from speed_env.table import RANK_NAMES, SUIT_SIGNS, Table, rank_of, suit_of
from speed_env.user_text import set_apart

PILE_NAMES = ("left", "right")


def card_text(card: int | None) -> str:
    return "--" if card is None else RANK_NAMES[rank_of(card) - 1] + SUIT_SIGNS[suit_of(card)]


def _cards_text(cards: Iterable[int | None]) -> str:
    return " ".join(f"{card_text(card):>3}" for card in cards)


def table_text(table: Table, names: Sequence[str] = AGENTS) -> str:
    """Both hands and the centre, the second seat on top."""
    names = [set_apart(name) for name in names]
    width = max(cell_len(name) for name in (*names, "centre"))
    rows = []
    for name, seat in zip(names, table.seats, strict=True):
        row = set_cell_size(name, width)
        row += f"  {_cards_text(seat.hand)}   stock {seat.stock:>2}, rounds won {seat.rounds_won}"
        if seat.flight:
            slot, pile = seat.flight.move
            row += f", {card_text(seat.hand[slot])} flying to the {PILE_NAMES[pile]}"
        rows.append(row)
    centre = f"{'centre':<{width}}  {_cards_text(table.tops):^19}   side piles {table.seats[0].side_pile}"
    if table.flip_ms is not None:
        centre += f", flip in {table.flip_ms - table.now_ms} ms"
    heading = f"{table.now_ms / 1000:.2f} s, round {table.round + 1}"
    if table.phase in ("round_over", "over"):
        heading += ": drawn" if table.winner is None else f": won by {names[table.winner]}"
    return "\n".join((heading, rows[1], centre, rows[0]))
