"""Where everything lies on a table of a given size. Seat 0 is at the bottom."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from pygame import Rect

from speed_env.painter.cards import ASPECT, card_size
from speed_env.painter.theme import Point


class Place(NamedTuple):
    """A spot on the table, by name, so that a card on its way there survives a resize."""

    kind: Literal["hand", "stock", "side_pile", "pile"]
    owner: int
    """The seat, or the number of a centre pile."""
    slot: int = 0


@dataclass(frozen=True)
class Layout:
    hands: tuple[tuple[Rect, ...], ...]
    stocks: tuple[Rect, ...]
    side_piles: tuple[Rect, ...]
    piles: tuple[Rect, ...]
    plates: tuple[Rect, ...]
    """Room for each player's name."""
    messages: tuple[Point, ...]
    """The middle of the strip between each hand and the piles."""
    middle: Rect
    """The row of piles."""
    is_upright: bool

    @property
    def card_width(self) -> int:
        return self.hands[0][0].width

    def rect(self, place: Place) -> Rect:
        if place.kind == "hand":
            return self.hands[place.owner][place.slot]
        return {"stock": self.stocks, "side_pile": self.side_piles, "pile": self.piles}[place.kind][
            place.owner
        ]


class Plan(NamedTuple):
    """A layout in widths of a hand card, measured from the middle of the table."""

    width: float
    height: float
    pitch: float
    hand_y: float
    pile_width: float
    pile_x: float
    side_width: float
    side_x: float
    stock_width: float
    stock: Point
    plate: tuple[float, float, float]
    """The middle of the plate, and its width."""


WIDE = Plan(8.3, 5.75, 1.12, 1.86, 1, 0.86, 1, 2.24, 1, (3.52, 1.86), (-3.48, 1.86, 1.2))
UPRIGHT = Plan(5.6, 9.1, 1.09, 2.32, 1.36, 1.02, 0.8, 2.22, 0.72, (2.2, 3.95), (-0.75, 3.95, 3.8))


def lay_out(area: Rect) -> Layout:
    """Stocks go beside the hands or behind them, whichever leaves the cards larger."""

    def card_width(plan: Plan) -> float:
        return min(area.width / plan.width, area.height / plan.height)

    plan = max(WIDE, UPRIGHT, key=card_width)
    unit = max(8, int(card_width(plan)))
    spare = min(0.3, max(0, area.height / unit - plan.height) / 3)  # A tall window parts the rows a little.

    def card(x: float, y: float, width: float = 1) -> Rect:
        rect = Rect((0, 0), card_size(round(width * unit)))
        rect.center = (round(area.centerx + x * unit), round(area.centery + y * unit))
        return rect

    sides = (1, -1)
    piles = tuple(card(-side * plan.pile_x, 0, plan.pile_width) for side in sides)
    side_piles = tuple(card(-side * plan.side_x, 0, plan.side_width) for side in sides)
    plate_x, plate_y, plate_width = plan.plate
    plates = (card(side * plate_x, side * (plate_y + spare), plate_width) for side in sides)
    strip = (plan.pile_width * ASPECT / 2 + plan.hand_y + spare - ASPECT / 2) / 2 - 0.03
    return Layout(
        hands=tuple(
            tuple(card((slot - 2) * plan.pitch, side * (plan.hand_y + spare)) for slot in range(5))
            for side in sides
        ),
        stocks=tuple(
            card(side * plan.stock[0], side * (plan.stock[1] + spare), plan.stock_width) for side in sides
        ),
        side_piles=side_piles,
        piles=piles,
        plates=tuple(plate.inflate(0, unit - plate.height) for plate in plates),
        messages=tuple((area.centerx, area.centery + side * strip * unit) for side in sides),
        middle=piles[0].unionall([piles[1], *side_piles]),
        is_upright=plan is UPRIGHT,
    )
