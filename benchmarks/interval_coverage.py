"""How often the 95% intervals hold the truth, over many small tournaments of real games.

    python benchmarks/interval_coverage.py

The truth is what all the games of a line say together, a thousand times as many as any one tournament has.
"""

import argparse
import itertools

import numpy as np

from speed_agents import load
from speed_agents.evaluation import batches, half_points, pair_interval, play_pairs
from speed_agents.policies.spelling import Spelling
from speed_agents.tournament.dispatch import Dispatcher
from speed_agents.tournament.duel import Duel
from speed_agents.tournament.entering.entrants import enter_file
from speed_agents.tournament.handicap import HandicapSearch
from speed_agents.tournament.jobs import Conditions
from speed_agents.tournament.ratings import fit_ratings
from speed_agents.workers.executors import open_workers
from speed_env import Rules
from speed_env.support.tables import print_table

FIELDS = {
    "close": ("hard", "easy@hard", "normal@hard", "hard@225ms,chain=135"),
    "lopsided": ("hard", "normal", "easy", "quick-easy"),
    "without jitter": ("hard@250ms,jitter=0", "easy@250ms,jitter=0", "hard@260ms,jitter=0"),
}
RULES = Rules(rounds_to_win=1)


def pair_scores(first, second, pairs, tournaments, seed):
    """For each tournament, how many of its deals gave `first` 0 to 4 half points."""
    scores = np.concatenate(
        [
            half_points(play_pairs(load(first), load(second), RULES, seed, deals)).sum(axis=1)
            for deals in batches(pairs * tournaments)
        ]
    )
    return np.array([np.bincount(row, minlength=5) for row in scores.reshape(tournaments, pairs)])


def coverage(spellings, games, tournaments):
    """The shares of win rates' intervals and of ratings' intervals that hold the truth."""
    pairings = itertools.combinations(range(len(spellings)), 2)
    played = {
        (first, second): pair_scores(spellings[first], spellings[second], games // 2, tournaments, seed)
        for seed, (first, second) in enumerate(pairings)
    }
    totals = {pairing: scores.sum(axis=0) for pairing, scores in played.items()}
    true_rates = {
        pairing: np.average(np.linspace(0, 1, 5), weights=total) for pairing, total in totals.items()
    }
    true_ratings = fit_ratings(totals)
    rates, ratings = [], []
    for tournament in range(tournaments):
        scores = {pairing: every[tournament] for pairing, every in played.items()}
        rates += [holds(pair_interval(scores[pairing]), rate) for pairing, rate in true_rates.items()]
        ratings += [
            holds(fit.interval, true_ratings[player].elo) for player, fit in fit_ratings(scores).items()
        ]
    return np.mean(rates), np.mean(ratings)


def handicap_coverage(spelling, games, searches):
    """A player breaks even with itself at its own reaction time."""
    player = enter_file(Spelling.parse(spelling))
    with Dispatcher(open_workers(1)) as dispatcher:
        found = [
            HandicapSearch(player, player, Conditions(RULES, seed), Duel(dispatcher)).run(games)
            for seed in range(searches)
        ]
    return np.mean(
        [bool(each.interval) and holds(each.interval, player.reflexes.reaction_ms) for each in found]
    )


def holds(interval, truth):
    return interval[0] <= truth <= interval[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tournaments", type=int, default=1_000, help="for each line; default: %(default)s")
    parser.add_argument("--games", type=int, nargs="+", default=[20, 200], help="in each pairing")
    args = parser.parse_args()
    rows = [
        [name, str(games), *(f"{share:.1%}" for share in coverage(spellings, games, args.tournaments))]
        for (name, spellings), games in itertools.product(FIELDS.items(), args.games)
    ]
    print_table(["field", "games", "win rates", "Elo"], rows)
    for spelling in ("hard", "normal"):
        share = handicap_coverage(spelling, 1_000, args.tournaments // 4)
        print(f"handicap of {spelling} against itself, --games 1000: {share:.1%} of {args.tournaments // 4}")


if __name__ == "__main__":
    main()
