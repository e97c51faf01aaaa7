"""Positions for the game's tests. Unless a name says otherwise, the far seat has no card that fits."""

from speed_agents import Bot, Move
from tests.games import A, J, K, Q, deck_of

_NOTHING_FITS = [K, K, K, A, A]

# Tops 6 and 10. Slot 0 fits only the left pile and slot 1 only the right; the other three fit neither.
ONE_EACH = deck_of(hands=([5, J, 2, 2, 3], _NOTHING_FITS), stocks=([3, 3], []), sides=([6], [10]))
# Tops 6 and 8. The 7 in slot 0 fits both, and only on the right does it leave the 5 playable.
BOTH_FIT = deck_of(hands=([7, 5, 2, 2, 3], _NOTHING_FITS), stocks=([3, 3], []), sides=([6], [8]))
# The same with a 9 for the 5, so that the left is the better pile.
BOTH_FIT_LEFT = deck_of(hands=([7, 9, 2, 2, 3], _NOTHING_FITS), stocks=([3, 3], []), sides=([6], [8]))
# Tops 6 and 8, and each seat's 7 in slot 0 fits both.
SEVEN_EACH = deck_of(hands=([7, 2, 2, 2, 3], [7, K, K, K, A]), stocks=([3], [A]), sides=([6], [8]))
# Tops 6 and 10, and nobody can play.
STUCK = deck_of(hands=([2, 2, 2, 3, 3], _NOTHING_FITS), sides=([6, 4], [10, 8]))
# Tops 6 and 10, and only the far seat's jack fits.
ONLY_THEIRS = deck_of(hands=([2, 2, 2, 3, 3], [J, K, K, A, A]), stocks=([], [Q]), sides=([6], [10]))

_RUN = [step % 13 + 1 for step in range(20)]
# The near seat can run all its cards up the left pile, slot after slot.
SURE_WIN = deck_of(hands=(_RUN[:5], []), stocks=(_RUN[5:], []), sides=([K], [10]))
SURE_LOSS = deck_of(hands=([], _RUN[:5]), stocks=([], _RUN[5:]), sides=([K], [10]))


class Runner(Bot):
    """Wins from `SURE_LOSS`."""

    def choose(self, view):
        return Move((20 - view.cards_left) % 5, 0)
