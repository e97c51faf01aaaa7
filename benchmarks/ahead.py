"""The tables of docs/results.md on playing ahead that are neither baselines nor learners."""

import argparse

import numpy as np

from speed_agents import Bot, Move, benchmark, evaluate, from_function, load
from speed_env import Rules

RULES, SEED = Rules(rounds_to_win=1, play_ahead=True), 2_026
STRONG = ("champion-3", "search-2", "expert-2", "champion-2")


class Blind(Bot):
    """Any card that fits, and with none any card at all."""

    plays_ahead = True

    def choose(self, view):
        held = [slot for slot, rank in enumerate(view.hand) if rank]
        return self.rng.choice(view.moves or [Move(self.rng.choice(held), self.rng.randrange(2))])


def cell(result):
    return f"{100 * result.win_rate:.1f} ±{50 * np.ptp(result.interval):.1f}"


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def tricks():
    rng = np.random.default_rng(SEED)
    uniform = from_function(lambda _, masks: (rng.random(masks.shape) * masks).argmax(axis=1), "ahead")
    for name, player in (("any action in the mask", uniform), ("blind throws when nothing fits", Blind)):
        row(name, *map(cell, benchmark(player, ["ahead", "late"], games=10_000).values()))


def champion():
    for lag_ms in (0, 10, 30, 50, 80, 100, 150, 200):
        games = 200_000 if lag_ms in (0, 100) else 20_000
        player = load("champion-3", reflexes=f"hard,lag={lag_ms}")
        row(f"lag {lag_ms}", cell(evaluate(player, rules=RULES, games=games, seed=SEED)), f"{games:,}")
    row("without the rule", cell(evaluate("champion-3", games=200_000, seed=SEED)), "200,000")
    for reflexes in ("150ms", "500ms", "1200ms", "600ms,chain=300,jitter=0.4,spread=lognormal"):
        row(
            reflexes,
            cell(evaluate("champion-3", reflexes=reflexes, rules=RULES, games=20_000, seed=SEED)),
            "20,000",
        )


def cross_table():
    for place, name in enumerate(STRONG[:-1]):
        results = [
            evaluate(
                name, other, rules=RULES, games=2_000 if "search-2" in (name, other) else 50_000, seed=SEED
            )
            for other in STRONG[place + 1 :]
        ]
        row(f"`{name}`", *[""] * place, *map(cell, results))


if __name__ == "__main__":
    parts = {"tricks": tricks, "champion": champion, "cross": cross_table}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parts[parser.parse_args().part]()
