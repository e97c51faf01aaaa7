"""The rules of time: delays, cards in flight, races, the hold limit, and when a seat is asked."""

import math

import numpy as np

from speed_env.engine import cards, lag
from speed_env.engine.chance import CHOICE, COIN, JITTER, below, fraction, mix, stream
from speed_env.engine.jit import compiled, inlined
from speed_env.engine.state import (
    ASK_AGAIN_MS,
    FORCED,
    LANDED,
    MISPLAYED,
    MISSED,
    NEVER,
    NONE,
    NOTHING,
    OVER,
    PLAYING,
    RACE_LOST,
    ROUND_OVER,
    AnyTable,
    GameState,
    History,
    PlayerState,
    ReflexState,
)
from speed_env.reflexes import LOGNORMAL_CAP
from speed_env.support.arrays import Array
from speed_env.table import WAIT


@compiled
def draw_reflexes(game: GameState, choices: Array) -> None:
    """The episode takes one row of `choices`, which has the reflexes of seat 0 or of both seats."""
    key = mix(mix(mix(game.game_key, game.episode), -1), CHOICE)
    for seat in range(choices.shape[1]):
        game.players[seat].reflexes = choices[below(key, 0, len(choices)), seat]


@compiled
def start_game(game: GameState, history: History, deck: Array) -> None:
    """Begin the game's episode, from `deck` if that holds any cards."""
    game.episode_key = mix(game.game_key, game.episode)
    game.now = game.round = game.flips = game.happened = 0
    for seat in range(2):
        player: PlayerState = game.players[seat]
        player.rounds_won = player.shed = 0
        player.flight, player.lands_at, player.outcome = WAIT, NEVER, NOTHING
        player.chosen_at = NONE
        tally = player.tally
        tally.reactions = tally.reaction_ms = tally.chains = tally.chain_ms = 0
        tally.landed = tally.landed_chains = tally.races_lost = tally.misplays = tally.forced = 0
        tally.thrown_ahead = tally.landed_ahead = 0
    cards.shuffle_deck(game)
    for position in range(deck.size):
        game.deck[position] = deck[position]
    cards.deal(game)
    lag.begin(game, history, True)


@inlined
def draw_delay(reflexes: ReflexState, is_chain: bool, key: np.uint64) -> float:
    delay = reflexes.chain_ms if is_chain and reflexes.chain_ms != NONE else reflexes.reaction_ms
    if not reflexes.jitter:
        return delay
    if not reflexes.lognormal:
        return delay * (1 + reflexes.jitter * (2 * fraction(key, 0) - 1))
    return delay * long_tail(reflexes, key)


@compiled
def long_tail(reflexes: ReflexState, key: np.uint64) -> float:
    variance = math.log(1 + reflexes.jitter * reflexes.jitter)
    normal = math.sqrt(-2 * math.log(1 - fraction(key, 0))) * math.cos(2 * math.pi * fraction(key, 1))
    return min(math.exp(math.sqrt(variance) * normal - variance / 2), LOGNORMAL_CAP)


@inlined
def in_ticks(game: GameState, delay: float) -> int:
    """A delay rounded to the nearest tick, one at least."""
    return max(1, int(delay / game.rules.tick_ms + 0.5)) * game.rules.tick_ms


@inlined
def is_judged_on_landing(game: GameState, player: PlayerState) -> bool:
    """Under `play_ahead`, whether or not the player has opted in. A person's press is judged as ever."""
    return game.rules.play_ahead and not player.reflexes.is_person


@inlined
def can_throw(game: GameState, then: GameState, seat: int, action: int) -> bool:
    """One card is in flight at a time, and an empty slot has none to throw."""
    player: PlayerState = game.players[seat]
    if action == WAIT or player.flight != WAIT or game.phase >= ROUND_OVER or is_overtaken(game, then, seat):
        return False
    return bool(player.hand[cards.slot_of(action)] != NONE)


@inlined
def is_overtaken(game: GameState, then: GameState, seat: int) -> bool:
    """A late answer is void after a flip, a deal, a forced play or another card of the seat's own."""
    if then.now == game.now:
        return False
    before, player = then.players[seat], game.players[seat]
    forced = game.players[0].tally.forced + game.players[1].tally.forced
    if forced != then.players[0].tally.forced + then.players[1].tally.forced:
        return True
    if then.round != game.round or then.flips != game.flips or then.flip_at <= game.now:
        return True
    return bool(before.flight != WAIT or before.chosen_at != player.chosen_at)


@inlined
def throw(game: GameState, then: GameState, history: History, seat: int, action: int, earliest: int) -> None:
    """The one rule for a throw, however late. `then` is the game as it was when the card was chosen.

    Fit and chain are judged as of then. The card lands at `earliest`, or on the next tick if that is past.
    `history` is that of `then`: a card that fitted only what a lagged seat saw is a lost race.
    """
    player: PlayerState = game.players[seat]
    player.flight = action
    player.flight_fitted = cards.fits(then, then.players[seat], action)
    player.flight_seemed_to_fit = player.flight_fitted
    if (
        history is not None
        and then.is_lagged
        and (not player.flight_fitted or is_judged_on_landing(game, player))
    ):
        player.flight_seemed_to_fit = cards.fits(history[seat], then.players[seat], action)
    player.flight_is_ahead = is_judged_on_landing(game, player) and not player.flight_seemed_to_fit
    player.flight_is_chain = then.players[seat].outcome == LANDED
    player.chosen_at = then.now
    player.lands_at = max(earliest, game.now + game.rules.tick_ms)
    player.waited_at = NONE
    if not player.flight_seemed_to_fit:
        player.tally.thrown_ahead += player.plays_ahead
        player.tally.misplays += not player.plays_ahead
    elif player.flight_is_chain:
        player.tally.chains += 1
        player.tally.chain_ms += player.lands_at - then.now
    else:
        player.tally.reactions += 1
        player.tally.reaction_ms += player.lands_at - then.now


@inlined
def act(
    game: GameState,
    then: GameState,
    history: History,
    seat: int,
    action: int,
    asked: bool,
    thinking_ms: float,
) -> bool:
    """Carry out a choice that was made in `then`, and say whether a card left. Anything else is a wait."""
    if can_throw(game, then, seat, action):
        player, key = then.players[seat], stream(then, JITTER + seat)
        delay = draw_delay(player.reflexes, player.outcome == LANDED, key) + thinking_ms
        throw(game, then, history, seat, action, then.now + in_ticks(game, delay))
        return True
    if asked and not is_overtaken(game, then, seat):
        game.players[seat].waited_at = then.now
    return False


@inlined
def on_next_tick(game: GameState, time: int) -> int:
    return (time + game.rules.tick_ms - 1) // game.rules.tick_ms * game.rules.tick_ms


@inlined
def next_ask(game: GameState, history: History, seat: int) -> int:
    """When the seat is asked if nothing happens, or sooner, when it sees a change that may offer a play."""
    player: PlayerState = game.players[seat]
    if player.flight != WAIT:
        return NEVER
    if player.plays_ahead:
        return next_ask_ahead(game, history, seat)
    if history is not None and game.is_lagged:
        return min(next_ask_on(game, history[seat], player), lag.next_chance(game, history, seat))
    return next_ask_on(game, game, player)


@inlined
def next_ask_on(game: GameState, table: AnyTable, player: PlayerState) -> int:
    """A seat is asked when a card fits and none is in flight; after a wait, on a change or 100 ms later."""
    if not cards.can_play(table, player):
        return NEVER
    if player.waited_at < table.changed_at:
        return game.now
    return on_next_tick(game, player.waited_at + ASK_AGAIN_MS)


@compiled
def next_ask_ahead(game: GameState, history: History, seat: int) -> int:
    player: PlayerState = game.players[seat]
    if game.phase >= ROUND_OVER:
        return NEVER
    if history is not None and game.is_lagged:
        return min(next_ask_ahead_on(game, history[seat], player), lag.next_sighting(game, history, seat))
    return next_ask_ahead_on(game, game, player)


@inlined
def next_ask_ahead_on(game: GameState, table: AnyTable, player: PlayerState) -> int:
    """Outside a pause, a seat that plays ahead is also asked after each change and each throw of its own."""
    if table.flip_at != NEVER:
        return NEVER
    return game.now if player.waited_at < table.changed_at else next_ask_on(game, table, player)


@inlined
def is_asked(game: GameState, history: History, seat: int) -> bool:
    return next_ask(game, history, seat) <= game.now


@compiled
def run_to_ask(game: GameState, history: History, until: int) -> None:
    """Run until a seat is asked, the game is over or the clock reaches `until`."""
    while game.phase != OVER and game.now < until:
        ask_at = min(next_ask(game, history, 0), next_ask(game, history, 1))
        if ask_at <= game.now:
            return
        run_tick(game, history, min(ask_at, next_event(game), until))


@inlined
def is_holding(game: GameState, player: PlayerState) -> bool:
    return cards.can_play(game, player) and not player.reflexes.is_person


@inlined
def is_landing(player: PlayerState) -> bool:
    return player.flight != WAIT and player.flight_fitted


@inlined
def hold_limit_at(game: GameState) -> int:
    """When held cards are played for their owners. Only a card in flight that fitted puts it off."""
    first, second = game.players[0], game.players[1]
    if is_landing(first) or is_landing(second) or not (is_holding(game, first) or is_holding(game, second)):
        return NEVER
    return game.changed_at + game.rules.hold_limit_ms


@inlined
def next_event(game: GameState) -> int:
    """The next tick at which something happens if nobody acts."""
    if game.phase >= ROUND_OVER:
        return NEVER if game.phase == OVER else game.now + game.rules.tick_ms
    landing = min(game.players[0].lands_at, game.players[1].lands_at)
    return int(min(landing, game.flip_at, hold_limit_at(game)))


@inlined
def run_tick(game: GameState, history: History, now: int) -> None:
    """Move the clock to `now`, which is no later than `next_event`, and let that tick happen."""
    game.now = now
    game.happened = 0
    game.players[0].outcome = game.players[1].outcome = NOTHING
    if game.phase == ROUND_OVER:
        game.round += 1
        cards.shuffle_deck(game)
        cards.deal(game)
        lag.begin(game, history, True)
        return
    if game.players[0].lands_at == now or game.players[1].lands_at == now:
        land_cards(game, LANDED)
    if game.flip_at == now:
        cards.flip(game)
    elif game.phase == PLAYING and now - game.changed_at >= game.rules.hold_limit_ms:
        force_plays(game)
    if history is not None and game.is_lagged:
        lag.follow(game, history)


@compiled
def force_plays(game: GameState) -> None:
    """At the hold limit each player who has a card that fits has their lowest legal action played."""
    if hold_limit_at(game) > game.now:
        return
    for seat in range(2):
        player: PlayerState = game.players[seat]
        if is_holding(game, player):
            action = 1
            while not cards.fits(game, player, action):
                action += 1
            player.flight, player.lands_at = action, game.now
            player.flight_fitted = player.flight_seemed_to_fit = True
            player.flight_is_ahead = False
            if player.plays_ahead:  # Under lag, nothing else would tell it of this change.
                player.waited_at = NONE
    land_cards(game, FORCED)


@inlined
def arrives(game: GameState, player: PlayerState) -> bool:
    """A card must fit when it lands and, without `play_ahead`, must also have fitted when it was chosen."""
    return (
        player.lands_at == game.now
        and (player.flight_fitted or is_judged_on_landing(game, player))
        and cards.fits(game, player, player.flight)
    )


@compiled
def land_cards(game: GameState, outcome: int) -> None:
    """The cards due now land or come back. A coin settles two on one pile, and two last cards."""
    first, second = game.players[0], game.players[1]
    lands = (arrives(game, first), arrives(game, second))
    if lands[0] and lands[1]:
        same_pile = cards.pile_of(first.flight) == cards.pile_of(second.flight)
        if same_pile or first.cards_left == second.cards_left == 1:
            coin = below(stream(game, COIN), 0, 2)
            lands = (coin == 0, coin == 1)
    for seat in range(2):
        player: PlayerState = game.players[seat]
        if lands[seat]:
            action = player.flight
            cards.end_flight(player, outcome)
            cards.play(game, seat, action)
            count_landing(player)
        elif player.lands_at == game.now:
            player.tally.races_lost += player.flight_seemed_to_fit
            misfit = MISSED if player.plays_ahead else MISPLAYED
            cards.end_flight(player, RACE_LOST if player.flight_seemed_to_fit else misfit)
    if first.cards_left == 0 or second.cards_left == 0:
        cards.end_round(game, 0 if first.cards_left == 0 else 1)
    elif lands[0] or lands[1]:
        cards.see_if_stuck(game)


@inlined
def count_landing(player: PlayerState) -> None:
    if player.outcome == FORCED:
        player.tally.forced += 1
    else:
        player.tally.landed += 1
        player.tally.landed_chains += player.flight_is_chain
        if player.outcome_was_ahead:
            player.tally.landed_ahead += 1
            if not player.plays_ahead:  # It was no misplay after all.
                player.tally.misplays -= 1
                player.tally.thrown_ahead += 1


@compiled
def forfeit(game: GameState, seat: int) -> None:
    game.happened = 0
    game.players[0].outcome = game.players[1].outcome = NOTHING
    cards.call_back_cards(game)
    game.winner = 1 - seat
    game.phase, game.is_lagged = OVER, False
    game.flip_at = NEVER
    game.fitting[0] = game.fitting[1] = 0
