"""A bot of one's own. Try it with `speed watch examples/my_bot.py hard@normal --text`."""

from speed_agents import Bot, Move, View, evaluate


class MyBot(Bot):
    def choose(self, view: View) -> Move | None:
        def followers(move: Move) -> int:
            return sum(view.fits(rank, view.hand[move.slot]) for rank in view.hand)

        # Play the card that most of the hand could follow.
        return max(view.moves, key=followers)


if __name__ == "__main__":
    print(evaluate(MyBot, "hard", reflexes="hard", games=2_000))
