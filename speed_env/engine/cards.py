"""The rules of the cards, one function each: deal, play, flip, reshuffle, dead table, win.

Two players shed 20 cards each onto two centre piles, one rank up or down. Where we depart from the table
game: a flip needs no agreement, and an odd card in a reshuffle stays buried. Time is in `clock.py`.
"""

import numpy as np

from speed_env.engine.chance import DEAL, RESHUFFLE, mix, shuffle, stream
from speed_env.engine.jit import compiled, inlined
from speed_env.engine.state import (
    CALLED_BACK,
    CARDS,
    DEALT,
    FLIPPED,
    NEVER,
    NONE,
    OVER,
    PAUSE,
    PLAYING,
    RANKS,
    RESHUFFLED,
    ROUND_OVER,
    SIDE_PILE,
    STOCK,
    STOCKS_FLIPPED,
    STUCK,
    AnyTable,
    GameState,
    PlayerState,
)
from speed_env.table import HAND, WAIT

_RANKS = np.array([card % RANKS if card < CARDS else NONE for card in range(64)], np.int8)


@inlined
def rank(card: int) -> int:
    """NONE for no card. Looked up, since a branch here would often be mispredicted."""
    return int(np.int64(_RANKS[card & 63]))


@inlined
def bit(place: int) -> int:
    """The mask with that one bit set; 0 for NONE."""
    return (1 << (place + 1)) >> 1


@inlined
def slot_of(action: int) -> int:
    return (action - 1) >> 1


@inlined
def pile_of(action: int) -> int:
    return (action - 1) & 1


def ranks_that_fit(top: int, wrap: bool, same_rank: bool) -> set[int]:
    """A card fits a top that is one rank above or below it."""
    ranks = {top - 1, top + 1}
    if wrap:  # Ace and king are neighbours.
        ranks = {rank % RANKS for rank in ranks}
    if same_rank:
        ranks.add(top)
    return ranks & set(range(RANKS))


_FITTING = np.zeros((2, 2, 1 + RANKS), np.int32)
for _wrap, _same, _top in np.ndindex(2, 2, RANKS):
    _FITTING[_wrap, _same, 1 + _top] = sum(1 << n for n in ranks_that_fit(_top, _wrap == 1, _same == 1))


@inlined
def fitting_on(top: int, wrap: bool, same_rank: bool) -> int:
    """`ranks_that_fit` as a bit mask, for compiled code. Nothing fits on NONE."""
    return int(_FITTING[int(wrap), int(same_rank), np.uint64(1 + top)])


@inlined
def fits(table: AnyTable, player: PlayerState, action: int) -> bool:
    return bool(table.fitting[pile_of(action)] & bit(rank(player.hand[slot_of(action)])))


@inlined
def can_play(table: AnyTable, player: PlayerState) -> bool:
    return bool(player.hand_ranks & (table.fitting[0] | table.fitting[1]))


@compiled
def shuffle_deck(game: GameState) -> None:
    """Every round is a fresh shuffle."""
    game.round_key = mix(game.episode_key, game.round)
    for card in range(CARDS):
        game.deck[card] = card
    shuffle(mix(game.round_key, DEAL), game.deck, CARDS)


@compiled
def deal(game: GameState) -> None:
    """Each player gets a hand of 5, a stock of 15 and a side pile of 6, in that order from the deck."""
    for seat in range(2):
        player: PlayerState = game.players[seat]
        first = seat * (CARDS // 2)
        for slot in range(HAND):
            player.hand[slot] = game.deck[first + slot]
        for depth in range(STOCK):
            player.stock[STOCK - 1 - depth] = game.deck[first + HAND + depth]
        for depth in range(SIDE_PILE):
            player.side_pile[SIDE_PILE - 1 - depth] = game.deck[first + HAND + STOCK + depth]
        player.stock_size = STOCK
        player.cards_left = HAND + STOCK
        player.lacked_ranks = player.drawn = 0
        player.waited_at = NONE
        sort_out_hand(player)
    for pile in range(2):
        game.tops[pile] = game.top_by[pile] = NONE
        game.pile_sizes[pile] = game.fitting[pile] = 0
        game.top_at[pile] = game.now
    for seen_rank in range(RANKS):
        game.seen[seen_rank] = 0
    game.side_size = SIDE_PILE
    game.buried = np.uint64(0)
    game.reshuffled = False
    game.winner = NONE
    game.round_started_at = game.changed_at = game.now
    game.happened |= DEALT
    if game.rules.countdown:
        start_pause(game)
    else:
        turn_side_piles(game)
        see_if_stuck(game)


@inlined
def sort_out_hand(player: PlayerState) -> None:
    ranks = 0
    for slot in range(HAND):
        ranks |= bit(rank(player.hand[slot]))
    player.hand_ranks = ranks


@compiled
def put_on_pile(game: GameState, pile: int, card: int, by: int, is_new: bool) -> None:
    if game.tops[pile] != NONE:
        game.buried |= np.uint64(1) << np.uint64(game.tops[pile])
    game.tops[pile] = card
    game.top_by[pile] = by
    game.top_at[pile] = game.changed_at = game.now
    game.pile_sizes[pile] += 1
    game.fitting[pile] = fitting_on(rank(card), game.rules.wrap, game.rules.same_rank)
    game.seen[rank(card)] += is_new


@compiled
def play(game: GameState, seat: int, action: int) -> None:
    """The card goes on the pile, and the top of the stock fills its slot."""
    player: PlayerState = game.players[seat]
    slot = slot_of(action)
    put_on_pile(game, pile_of(action), player.hand[slot], seat, True)
    player.cards_left -= 1
    player.shed += 1
    player.hand[slot] = NONE
    if player.stock_size:
        player.stock_size -= 1
        player.hand[slot] = player.stock[player.stock_size]
        player.drawn += 1
    sort_out_hand(player)


@compiled
def see_if_stuck(game: GameState) -> None:
    """When neither hand has a card that fits, the pause before a flip begins."""
    game.phase = PLAYING
    game.flip_at = NEVER
    if can_play(game, game.players[0]) or can_play(game, game.players[1]):
        return
    for seat in range(2):
        player: PlayerState = game.players[seat]
        still_lacked = 0 if player.drawn else player.lacked_ranks
        player.lacked_ranks = still_lacked | game.fitting[0] | game.fitting[1]
        player.drawn = 0
    game.happened |= STUCK
    start_pause(game)


@inlined
def start_pause(game: GameState) -> None:
    game.phase = PAUSE
    game.flip_at = game.now + game.rules.flip_pause_ms


@compiled
def flip(game: GameState) -> None:
    """Both side piles turn a card. Empty ones are first dealt again, unless the table is dead."""
    call_back_cards(game)
    is_dead = game.side_size == 0 and is_dead_table(game)
    if is_dead and game.rules.dead_table_draws:
        end_round(game, NONE)
        return
    game.flips += game.tops[0] != NONE
    if is_dead:
        turn_stocks(game)
    else:
        if game.side_size == 0:
            reshuffle(game)
        turn_side_piles(game)
    see_if_stuck(game)


@compiled
def turn_side_piles(game: GameState) -> None:
    game.side_size -= 1
    for seat in range(2):
        put_on_pile(game, seat, game.players[seat].side_pile[game.side_size], NONE, not game.reshuffled)
    game.happened |= FLIPPED


@inlined
def is_buried(game: GameState, card: int) -> bool:
    return bool(game.buried >> np.uint64(card) & np.uint64(1))


@compiled
def is_dead_table(game: GameState) -> bool:
    """No card in the middle would let either hand play, so flipping could go on for ever."""
    in_hands = game.players[0].hand_ranks | game.players[1].hand_ranks
    for card in range(CARDS):
        opens = fitting_on(rank(card), game.rules.wrap, game.rules.same_rank)
        if is_buried(game, card) and opens & in_hands:
            return False
    return True


@compiled
def reshuffle(game: GameState) -> None:
    """The buried cards are dealt out as side piles. An odd one is the last after shuffling, under pile 0."""
    count = 0
    for card in range(CARDS):
        if is_buried(game, card):
            game.deck[count] = card
            count += 1
    shuffle(stream(game, RESHUFFLE), game.deck, count)
    size, odd = count // 2, count % 2
    for seat in range(2):
        for depth in range(size):
            game.players[seat].side_pile[size - 1 - depth] = game.deck[seat * size + depth]
    game.side_size = size
    game.buried = np.uint64(odd) << np.uint64(game.deck[count - 1])
    game.pile_sizes[0], game.pile_sizes[1] = 1 + odd, 1
    game.reshuffled = True
    game.happened |= RESHUFFLED


@compiled
def turn_stocks(game: GameState) -> None:
    """On a dead table each player who has a stock turns its top card onto their own pile.

    One of them has: ten hand cards cannot hold every card that neighbours them.
    """
    for seat in range(2):
        player: PlayerState = game.players[seat]
        if player.stock_size:
            player.stock_size -= 1
            player.cards_left -= 1
            player.shed += 1
            put_on_pile(game, seat, player.stock[player.stock_size], NONE, True)
    game.happened |= STOCKS_FLIPPED


@inlined
def end_flight(player: PlayerState, outcome: int) -> None:
    player.outcome = outcome
    player.outcome_action = player.flight
    player.outcome_card = player.hand[slot_of(player.flight)]
    player.outcome_was_ahead = player.flight_is_ahead
    player.flight, player.flight_is_ahead = WAIT, False
    player.lands_at = NEVER


@compiled
def call_back_cards(game: GameState) -> None:
    for seat in range(2):
        if game.players[seat].flight != WAIT:
            end_flight(game.players[seat], CALLED_BACK)


@compiled
def end_round(game: GameState, winner: int) -> None:
    """A drawn round ends a one-round game; in a longer match it counts for nobody."""
    call_back_cards(game)
    game.winner = winner
    game.flip_at = NEVER
    game.fitting[0] = game.fitting[1] = 0
    if winner == NONE:
        decided = game.rules.rounds_to_win == 1
    else:
        game.players[winner].rounds_won += 1
        decided = game.players[winner].rounds_won == game.rules.rounds_to_win
    game.phase = OVER if decided else ROUND_OVER
