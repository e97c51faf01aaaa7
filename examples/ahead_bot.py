"""A bot that plays ahead.

Watch it with `speed watch examples/ahead_bot.py hard --house-rules play_ahead=true`.
"""

from speed_agents import Bot, Move, View, benchmark


class AheadBot(Bot):
    plays_ahead = True  # Under that rule it is now asked when nothing fits, too.

    def choose(self, view: View) -> Move | None:
        newest_first = sorted((0, 1), key=lambda pile: view.changed_ago_ms[pile])
        if view.moves:
            return min(view.moves, key=lambda move: newest_first.index(move.pile))
        # Nothing fits and no flip is coming, so the opponent is about to play. If it puts a 6 or an 8 on
        # a 7, another 7 will fit. Thrown now, that card can land before the opponent's next.
        for pile in newest_first:
            if view.piles[pile] in view.hand:
                return Move(view.hand.index(view.piles[pile]), pile)
        return None


if __name__ == "__main__":
    print(*benchmark(AheadBot, ["equal", "ahead"], games=10_000).values(), sep="\n")
