"""A bot of one's own. Try it with `speed watch examples/my_bot.py hard --text`."""

from speed_agents import Bot, Move, View, evaluate


class MyBot(Bot):
    def choose(self, view: View) -> Move | None:
        def merit(move: Move) -> tuple[int, int]:
            return -view.changed_ago_ms[move.pile], view.hand.count(view.hand[move.slot])

        # The opponent has had least time to aim at the pile that changed last. Then shed a pair's card.
        return max(view.moves, key=merit)


if __name__ == "__main__":
    print(evaluate(MyBot, "hard", games=10_000, seed=1))
