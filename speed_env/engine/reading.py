"""From a game's state to plain values: the table, and the events of the present tick."""

from typing import Any

from speed_env.engine import state
from speed_env.engine.state import NEVER, NONE
from speed_env.rules import Rules
from speed_env.table import WAIT, Event, EventKind, Flight, Move, Phase, Seat, Table

State = Any  # One element of an array of `state.GAME`.

_PHASES: tuple[Phase, ...] = ("playing", "pause", "round_over", "over")
_OUTCOMES: dict[int, EventKind] = {
    state.LANDED: "land",
    state.FORCED: "forced",
    state.RACE_LOST: "race_lost",
    state.MISPLAYED: "misplay",
    state.CALLED_BACK: "called_back",
    state.MISSED: "missed",
}
_HAPPENINGS: dict[int, EventKind] = {
    state.DEALT: "deal",
    state.RESHUFFLED: "reshuffle",
    state.FLIPPED: "flip",
    state.STOCKS_FLIPPED: "stock_flip",
    state.STUCK: "stuck",
}


def _optional(value: int) -> int | None:
    return None if value in (NONE, NEVER) else int(value)


def winner_of(game: State) -> int | None:
    return _optional(game["winner"])


def table_of(game: State, rules: Rules) -> Table:
    left, right = game["tops"].tolist()
    return Table(
        rules=rules,
        seats=(_seat_of(game, 0), _seat_of(game, 1)),
        tops=(_optional(left), _optional(right)),
        pile_sizes=tuple(game["pile_sizes"].tolist()),
        phase=_PHASES[game["phase"]],
        now_ms=int(game["now"]),
        round=int(game["round"]),
        round_started_ms=int(game["round_started_at"]),
        changed_ms=int(game["changed_at"]),
        flip_ms=_optional(game["flip_at"]),
        winner=winner_of(game),
    )


def _seat_of(game: State, seat: int) -> Seat:
    player, fitting = game["players"][seat], game["fitting"].tolist()
    hand = tuple(_optional(card) for card in player["hand"].tolist())
    move = Move.from_action(int(player["flight"]))
    flight = Flight(move, int(player["chosen_at"]), int(player["lands_at"]), bool(player["flight_is_ahead"]))
    return Seat(
        hand=hand,
        stock=int(player["stock_size"]),
        side_pile=int(game["side_size"]),
        rounds_won=int(player["rounds_won"]),
        moves=tuple(
            Move(slot, pile)
            for slot, card in enumerate(hand)
            for pile in (0, 1)
            if card is not None and fitting[pile] >> card % state.RANKS & 1
        ),
        flight=None if player["flight"] == WAIT else flight,
    )


def events_of(game: State) -> list[Event]:
    """What the tick that has just run did. Cards thrown after it are `throw_event`s."""
    now, happened = int(game["now"]), int(game["happened"])
    events = [
        Event(
            _OUTCOMES[player["outcome"]],
            now,
            seat,
            Move.from_action(int(player["outcome_action"])),
            int(player["outcome_card"]),
            bool(player["outcome_was_ahead"]),
        )
        for seat, player in enumerate(game["players"])
        if player["outcome"] != state.NOTHING
    ]
    events.sort(key=lambda event: event.kind not in ("land", "forced"))  # A race's winner comes first.
    events += [Event(kind, now) for bit, kind in _HAPPENINGS.items() if happened & bit]
    if game["phase"] >= state.ROUND_OVER:
        events.append(Event("round_over", now, winner_of(game)))
    if game["phase"] == state.OVER:
        events.append(Event("game_over", now, winner_of(game)))
    return events


def throw_event(game: State, seat: int) -> Event:
    player = game["players"][seat]
    move = Move.from_action(int(player["flight"]))
    card = int(player["hand"][move.slot])
    return Event("throw", int(player["chosen_at"]), seat, move, card, bool(player["flight_is_ahead"]))
