"""What each call on a `Game` takes: python benchmarks/game_object.py"""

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
    works = {
        "Game(...)": calls(Game, "classic", "hard", 1),
        "game.copy()": calls(game.copy),
        "game.view(seat)": calls(game.view, 0),
        "encode(view)": calls(encode, view, "relative"),
        "hard's choose(view)": calls(hard.choose, view),
        "champion's choose(view)": calls(champion.choose, view),
    }
    print(machine())
    for name, rate in median_rates(works, seconds=1).items():
        print(f"{name:<28}{1e6 / rate:8.1f} µs")


if __name__ == "__main__":
    main()
