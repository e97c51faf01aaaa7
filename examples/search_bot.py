"""A bot that looks ahead: it tries each move in worlds that agree with what it sees, and takes the best."""

from speed_agents import Bot, Move, View, evaluate, rollouts


class SearchBot(Bot):
    def choose(self, view: View) -> Move | None:
        if len(view.moves) == 1:
            return view.moves[0]
        leads = rollouts(view, 100, self.rng)
        return max(view.moves, key=leads.__getitem__)


if __name__ == "__main__":
    print(evaluate(SearchBot, "hard", reflexes="hard", games=2_000, seed=1))
