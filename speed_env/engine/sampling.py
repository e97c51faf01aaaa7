"""Worlds that a seat could be in, made from its sight alone. The viewer is seat 0."""

import math

import numpy as np

from speed_env.engine import cards, clock, lag, state
from speed_env.engine.chance import below, fraction, mix, shuffle
from speed_env.engine.jit import compiled, entry_point, inlined
from speed_env.engine.state import CARDS, LANDED, ME, NEVER, NONE, OPPONENT, RANKS, STOCK, GameState, Sight
from speed_env.support.arrays import Array
from speed_env.table import ACTIONS, HAND, WAIT

PROBLEMS = (
    "",
    "its hand is not the five cards, or fewer at the end, that cards_left calls for",
    "a pile's top is missing, or is not among the seen cards",
    "seen, the cards left and the side piles do not add up to 52 cards",
    "too few unseen cards are outside opponent_lacked to fill the opponent's hand",
    "a flip is coming although a card fits, or none is although no card can fit",
    "a clock started before the game did, or the score is past the game's end",
    "the card in flight, or the one that came back, is not in the hand",
)
"""What `problem_of` can find."""
_TRIES = 1_000  # A try succeeds at least about once in 30.
_WAYS = np.array(
    [[math.comb(count, taken) for taken in range(1 + HAND)] for count in range(1 + CARDS)], float
)


@compiled
def unseen(sight: Sight, of_rank: int) -> int:
    count = 4 - sight.seen[of_rank]
    for slot in range(HAND):
        count -= sight.hand[slot] == of_rank
    return int(count)


@compiled
def count_unseen(sight: Sight, ranks: int) -> int:
    count = 0
    for each in range(RANKS):
        count += unseen(sight, each) if ranks >> each & 1 else 0
    return count


@compiled
def take_table(game: GameState, sight: Sight) -> int:
    """Set what the sight shows. Gives the number of unseen cards that are in neither hand nor stock."""
    me = game.players[0]
    game.now, game.round = sight.now, sight.rounds_won + sight.opponent_rounds_won
    me.cards_left, game.players[1].cards_left = sight.cards_left, sight.opponent_cards_left
    me.rounds_won, game.players[1].rounds_won = sight.rounds_won, sight.opponent_rounds_won
    game.players[1].lacked_ranks, game.players[1].drawn = sight.opponent_lacked, sight.opponent_drawn
    game.side_size = sight.side_size
    for each in range(RANKS):
        game.seen[each] = sight.seen[each]
    # Suits never matter: a rank's first cards are the seen ones, the next are in the hand, the rest unseen.
    for slot in range(HAND):
        held, copies = sight.hand[slot], 0
        for earlier in range(slot):
            copies += sight.hand[earlier] == held
        me.hand[slot] = NONE if held == NONE else held + RANKS * min(3, sight.seen[held] + copies)
    cards.sort_out_hand(me)
    for pile in range(2):
        top = sight.tops[pile]
        game.tops[pile] = top + RANKS * (pile == 1 and top == sight.tops[0] and top != NONE)
        game.top_by[pile], game.top_at[pile] = sight.top_by[pile], sight.now - sight.top_age[pile]
        game.fitting[pile] = cards.fitting_on(top, game.rules.wrap, game.rules.same_rank)
    still_for = min(sight.top_age[0], sight.top_age[1], game.rules.hold_limit_ms - game.rules.tick_ms)
    game.changed_at = sight.now - still_for
    return count_unseen(sight, -1) - max(0, sight.cards_left - HAND) - sight.opponent_cards_left


@compiled
def opponent_can_fit(game: GameState, sight: Sight) -> bool:
    fitting = game.fitting[0] | game.fitting[1]
    return count_unseen(sight, fitting if sight.opponent_drawn else fitting & ~sight.opponent_lacked) > 0


@inlined
def goes_on(sight: Sight) -> bool:
    return sight.cards_left > 0 and sight.opponent_cards_left > 0


@inlined
def may_be_drawn(game: GameState, sight: Sight) -> bool:
    stood_still = (
        not sight.opponent_drawn and not (game.fitting[0] | game.fitting[1]) & ~sight.opponent_lacked
    )
    return game.rules.dead_table_draws and stood_still and not sight.side_size and not sight.flip_in


@inlined
def has_first_side_piles(sight: Sight, spare: int) -> bool:
    return sight.side_size <= state.SIDE_PILE and spare >= 2 * sight.side_size


@inlined
def has_counted_nothing(sight: Sight, buried: int) -> bool:
    """As in the memory task, whose views have seen only the tops."""
    return not buried and not sight.opponent_lacked and not sight.opponent_drawn


@compiled
def problem_of(game: GameState, sight: Sight) -> int:
    """The place in `PROBLEMS` of the reason why no game gives this sight."""
    spare = take_table(game, sight)
    held = tops = 0
    for slot in range(HAND):
        held += sight.hand[slot] != NONE
    if held != min(HAND, sight.cards_left):
        return 1
    for each in range(RANKS):
        on_top = int(sight.tops[0] == each) + int(sight.tops[1] == each)
        tops += on_top
        if on_top > sight.seen[each]:
            return 2
    if tops != 2 and (tops or not sight.flip_in or sight.side_size != state.SIDE_PILE):
        return 2
    buried, sides = CARDS - held - count_unseen(sight, -1) - tops, 2 * sight.side_size
    # A seat that sees late may have shed cards that it has yet to see on the table.
    missing = spare - sides if has_first_side_piles(sight, spare) else spare
    adds_up = 0 <= missing <= HAND + STOCK - sight.cards_left and (missing < spare or buried >= sides)
    if not adds_up and not (has_counted_nothing(sight, buried) and sides <= spare):
        return 3
    kept = min(HAND, sight.opponent_cards_left) - sight.opponent_drawn
    if count_unseen(sight, ~sight.opponent_lacked) < kept:
        return 4
    mine, theirs = cards.can_play(game, game.players[0]), opponent_can_fit(game, sight)
    may_be_stale = missing or not goes_on(sight) or (last_landing(game, ME) != NONE and not sight.flip_in)
    if (mine or theirs) == (sight.flip_in > 0) and not may_be_stale and not may_be_drawn(game, sight):
        return 5
    score = max(sight.rounds_won, sight.opponent_rounds_won) + (goes_on(sight) and sight.legal > 1)
    if (
        max(sight.top_age[0], sight.top_age[1], sight.flight_age) > sight.now
        or score > game.rules.rounds_to_win
    ):
        return 6
    for action in (sight.flight, sight.came_back):
        if action != WAIT and sight.hand[cards.slot_of(action)] == NONE:
            return 7
    return 0


@compiled
def sample_world(game: GameState, sight: Sight, key: np.uint64) -> None:
    """Fill a game that has its rules and reflexes. The sight must have no problem."""
    spare = take_table(game, sight)
    game.episode_key, game.round_key = mix(key, 0), mix(key, 1)
    # With no flip coming and no card of its own that fits, the viewer knows that the opponent has one.
    must_fit = goes_on(sight) and not sight.flip_in and not cards.can_play(game, game.players[0])
    count = deal_opponents_hand(game, sight, must_fit and opponent_can_fit(game, sight), mix(key, 2))
    deal_the_rest(game, sight, count, has_first_side_piles(sight, spare), mix(key, 3))
    for seat in range(2):
        player = game.players[seat]
        player.flight, player.lands_at, player.waited_at, player.outcome = WAIT, NEVER, NONE, state.NOTHING
    game.players[0].lacked_ranks = game.players[0].drawn = 0
    set_phase(game, sight)
    if sight.just_landed:
        game.players[0].outcome = LANDED
    elif sight.came_back != WAIT:
        game.players[0].outcome, game.players[0].outcome_action = state.RACE_LOST, sight.came_back
    if sight.flight != WAIT and game.phase < state.ROUND_OVER:
        chosen_at = game.now - sight.flight_age
        put_in_flight(game, 0, sight.flight, chosen_at, chosen_at == last_landing(game, ME), mix(key, 4))
    if game.phase == state.PLAYING:
        guess_opponents_flight(game, mix(key, 5))


@compiled
def deal_opponents_hand(game: GameState, sight: Sight, must_fit: bool, key: np.uint64) -> int:
    """Evenly among the hands with no more lacked cards than it has drawn. The rest is left in `game.deck`."""
    count = lacked = 0
    for is_lacked in (1, 0):
        lacked = count
        for each in range(RANKS):
            for suit in range(
                4 - unseen(sight, each) if sight.opponent_lacked >> each & 1 == is_lacked else 4, 4
            ):
                game.deck[count] = each + RANKS * suit
                count += 1
    opponent, size, others = game.players[1], min(HAND, sight.opponent_cards_left), count - lacked
    most, all_ways, taken = min(size, sight.opponent_drawn), 0.0, 0
    for taken in range(most + 1):
        all_ways += _WAYS[lacked, taken] * _WAYS[others, size - taken]
    for attempt in range(_TRIES):
        draws = mix(key, attempt)
        way = fraction(draws, HAND) * all_ways
        for taken in range(most + 1):
            way -= _WAYS[lacked, taken] * _WAYS[others, size - taken]
            if way < 0:
                break
        for slot in range(HAND):
            opponent.hand[slot] = NONE
            if slot < size:
                place, end = (slot, lacked) if slot < taken else (lacked + slot - taken, count)
                other = place + below(draws, slot, end - place)
                game.deck[place], game.deck[other] = game.deck[other], game.deck[place]
                opponent.hand[slot] = game.deck[place]
        cards.sort_out_hand(opponent)
        if not must_fit or cards.can_play(game, opponent):
            break
    shuffle(mix(key, -1), opponent.hand, size)
    left = 0
    for place in range(count):
        game.deck[left] = game.deck[place]
        left += taken <= place < lacked or place >= lacked + size - taken
    return left


@compiled
def deal_the_rest(game: GameState, sight: Sight, count: int, sides_are_unseen: bool, key: np.uint64) -> None:
    """The stocks come from the unseen cards, and so do the side piles until there has been a reshuffle."""
    shuffle(key, game.deck, count)
    for seat in range(2):
        player = game.players[seat]
        player.stock_size = max(0, player.cards_left - HAND)
        for depth in range(player.stock_size):
            count -= 1
            player.stock[depth] = game.deck[count]
    game.reshuffled = not sides_are_unseen
    if sides_are_unseen:
        count = deal_side_piles(game, count)
    for each in range(RANKS):
        for card in range(each, each + RANKS * sight.seen[each], RANKS):
            game.deck[count] = card
            count += card != game.tops[0] and card != game.tops[1]
    if not sides_are_unseen:
        shuffle(mix(key, -1), game.deck, count)
        count = deal_side_piles(game, count)
    game.buried = np.uint64(0)
    for place in range(count):
        game.buried |= np.uint64(1) << np.uint64(game.deck[place])
    has_tops = game.tops[0] != NONE
    game.pile_sizes[0], game.pile_sizes[1] = has_tops + (count + 1) // 2, has_tops + count // 2


@compiled
def deal_side_piles(game: GameState, count: int) -> int:
    for seat in range(2):
        for depth in range(game.side_size):
            count -= 1
            game.players[seat].side_pile[depth] = game.deck[count]
    return count


@compiled
def set_phase(game: GameState, sight: Sight) -> None:
    me, is_lagged = game.players[0], sight.reflexes[0].lag_us > 0
    game.phase, game.flip_at, game.winner = state.PLAYING, NEVER, NONE
    if not goes_on(sight):
        winner = 0 if sight.cards_left == 0 else 1
        # The view's score has this round already, unless the viewer has yet to see its end.
        won = game.players[winner].rounds_won + (is_lagged and winner == 0)
        game.players[winner].rounds_won = max(1, min(won, game.rules.rounds_to_win)) - 1
        cards.end_round(game, winner)
    elif max(sight.rounds_won, sight.opponent_rounds_won) == game.rules.rounds_to_win:
        cards.end_round(game, NONE)
    elif not cards.can_play(game, me) and not cards.can_play(game, game.players[1]):
        if may_be_drawn(game, sight) and not is_lagged:
            cards.end_round(game, NONE)
        else:
            me.lacked_ranks = game.fitting[0] | game.fitting[1]
            game.phase, game.flip_at = state.PAUSE, game.now + (sight.flip_in or game.rules.flip_pause_ms)


@inlined
def last_landing(game: GameState, seat: int) -> int:
    left, right = game.top_by[0] == seat, game.top_by[1] == seat
    return int(max(game.top_at[0] if left else NONE, game.top_at[1] if right else NONE))


@compiled
def put_in_flight(
    game: GameState, seat: int, action: int, chosen_at: int, is_chain: bool, key: np.uint64
) -> None:
    """With a delay that is long enough for the card not to have landed yet."""
    player, lands_at = game.players[seat], 0
    for attempt in range(16):
        lands_at = chosen_at + clock.in_ticks(
            game, clock.draw_delay(player.reflexes, is_chain, mix(key, attempt))
        )
        if lands_at > game.now:
            break
    player.flight, player.flight_is_chain = action, is_chain
    player.flight_fitted = player.flight_seemed_to_fit = cards.fits(game, player, action)
    player.flight_is_ahead = game.rules.play_ahead and not player.flight_fitted
    player.chosen_at, player.lands_at = min(chosen_at, game.now), max(lands_at, game.now + game.rules.tick_ms)


@compiled
def guess_opponents_flight(game: GameState, key: np.uint64) -> None:
    """It threw one of its cards as soon as it saw one fit, and has been free to."""
    opponent, landed_at = game.players[1], last_landing(game, OPPONENT)
    chosen, chosen_at, ties = WAIT, NEVER, 0
    for action in range(1, ACTIONS):
        if cards.fits(game, opponent, action):
            pile = cards.pile_of(action)
            late = 0 if game.top_by[pile] == OPPONENT else lag.lag_of(game, 1, 1.0)
            at = max(game.top_at[pile] + late, landed_at)
            ties = 1 if at < chosen_at else ties + (at == chosen_at)
            if at <= chosen_at and below(key, action, ties) == 0:
                chosen, chosen_at = action, at
    if landed_at == game.now:
        opponent.outcome = LANDED
    if chosen != WAIT and chosen_at != game.now:  # At this very tick it is asked, as the viewer is.
        put_in_flight(game, 1, chosen, chosen_at, chosen_at == landed_at, mix(key, -1))


@entry_point
def make_world(games: Array, histories: Array, sights: Array, key: int) -> int:
    """Gives `problem_of`, and makes no world if there is one."""
    problem = problem_of(games[0], sights[0])
    if not problem:
        sample_world(games[0], sights[0], np.uint64(key))
        lag.begin(games[0], histories[0], False)
    return problem
