"""How often `speed compare` is wrong, over simulated comparisons whose true win rate is known.

Each takes its pairs' scores from a real pairing, with their chances tilted to give the wanted rate.
"""

import argparse

import numpy as np
from interval_coverage import holds, pair_scores
from scipy import optimize

from speed_agents.evaluation import pair_interval
from speed_agents.tournament.sequential import INTERVAL_TAIL, VERDICTS, verdict_of

SCORES = np.linspace(0, 1, 5)
PAIRINGS = {"unlike players": ("expert", "hard"), "near twins": ("normal@hard", "hard")}


def tilted(counts, rate):
    def chances(tilt):
        weights = counts * np.exp(tilt * SCORES)
        return weights / weights.sum()

    return chances(optimize.brentq(lambda tilt: chances(tilt) @ SCORES - rate, -50, 50))


def simulate(chances, margin, pairs_between_looks, comparisons, rng):
    counts, verdicts = np.zeros((comparisons, 5), np.int64), np.zeros(comparisons, np.int64)
    while (going := np.flatnonzero(verdicts == 0)).size:
        counts[going] += rng.multinomial(pairs_between_looks, chances, going.size)
        verdicts[going] = verdict_of(counts[going], margin)
    return counts, verdicts


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--comparisons", type=int, default=4_000, help="for each line; default: %(default)s")
    parser.add_argument("--margin", type=float, default=1, help="in points; default: %(default)s")
    parser.add_argument("--look", type=int, default=50, help="pairs between looks; default: %(default)s")
    args, rng = parser.parse_args(), np.random.default_rng(1)
    print("| pairs as between | true win rate |", " | ".join(VERDICTS[1:]), "| interval held | mean games |")
    for name, players in PAIRINGS.items():
        (real,) = pair_scores(*players, 50_000, 1, seed=1)
        for rate in 0.5 + args.margin / 100 * np.array([-1, 0, 0.5, 1, 3]):
            counts, verdicts = simulate(
                tilted(real, rate), args.margin / 100, args.look, args.comparisons, rng
            )
            held = np.mean([holds(pair_interval(each, INTERVAL_TAIL), rate) for each in counts])
            shares = [rate, *(np.mean(verdicts == verdict) for verdict in (1, 2, 3)), held]
            games = 2 * counts.sum(axis=1).mean()
            print(f"| {name} |", *(f"{share:.1%} |" for share in shares), f"{games:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
