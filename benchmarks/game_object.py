"""What each call on a `Game` takes: python benchmarks/game_object.py"""

import random
import time

from timing import Work, machine, median_rates

import speed_agents
from speed_env import Game, encode


def calls(function, *arguments) -> Work:
    def work() -> tuple[int, float]:
        start = time.perf_counter()
        for _ in range(200):
            function(*arguments)
        return 200, time.perf_counter() - start

    return work


def over_views(function, views, *arguments) -> Work:
    """The mean over all the choices of a round."""

    def work() -> tuple[int, float]:
        start = time.perf_counter()
        for view in views:
            function(view, *arguments)
        return len(views), time.perf_counter() - start

    return work


def main() -> None:
    game, hard, champion = (
        Game("classic", "hard", 1),
        *(speed_agents.load(n).bot(1) for n in ("hard", "champion")),
    )
    while game.table.round == 0:  # So that it has a past to copy.
        for seat in game.asked:
            game.play(seat, hard.choose(game.view(seat)))
        game.advance()
    view = game.view(game.asked[0])
    views, rng = [view for seat in (0, 1) for view, _ in game.replay().decisions(seat)], random.Random(1)
    several = [view for view in views if len(view.moves) > 1]
    works = {
        "Game(...)": calls(Game, "classic", "hard", 1),
        "game.copy()": calls(game.copy),
        "game.view(seat)": calls(game.view, 0),
        "Game.from_view(view, rng)": over_views(Game.from_view, views, rng),
        "rollouts(view, 100, rng)": over_views(speed_agents.rollouts, views, 100, rng),
        "the same, with several moves": over_views(speed_agents.rollouts, several, 100, rng),
        "encode(view)": calls(encode, view, "relative"),
        "hard's choose(view)": calls(hard.choose, view),
        "champion's choose(view)": calls(champion.choose, view),
    }
    print(machine())
    for name, rate in median_rates(works, seconds=1).items():
        print(f"{name:<32}{1e6 / rate:8.1f} µs")


if __name__ == "__main__":
    main()
