"""A champion's win rate against Hard on the page's engine and on Python's, on the same seeds."""

import argparse
import sys
from pathlib import Path

from scipy.stats import binomtest

sys.path.insert(0, str(Path(__file__).parents[1]))
from speed_agents import load
from speed_env import Rules
from tests.play.page.in_node import in_node
from tests.play.page.twin_games import TwinGames

FIRST_SEED = 24 * 10**12


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("players", nargs="*", default=["champion", "champion-2", "champion-3"])
    parser.add_argument("--rounds", type=int, default=10_000)
    args = parser.parse_args()
    for name in args.players:
        twins, players = TwinGames(), [load(name), load("hard")]
        for number in range(args.rounds):
            twins.add(players[:: -1 if number % 2 else 1], Rules(rounds_to_win=1), FIRST_SEED + number)
        in_page = in_node("return given.games.map(played)", twins.data, games=twins.games)
        for engine, games in (("the page", in_page), ("Python", twins.expected)):
            test = binomtest(
                sum(game["winner"] == number % 2 for number, game in enumerate(games)), len(games)
            )
            low, high = test.proportion_ci()
            print(f"{name} in {engine}: {test.statistic:.2%} ({low:.1%} to {high:.1%})")
        same = sum(ours == theirs for ours, theirs in zip(in_page, twins.expected, strict=True))
        print(f"{same:,} of {args.rounds:,} rounds were the same, card for card.")


if __name__ == "__main__":
    main()
