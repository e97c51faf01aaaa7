"""What each of the three delays costs, and the manual's two pictures of them: python benchmarks/delays.py"""

import argparse
import time
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from speed_agents import Bot, evaluate, load

DELAYS_MS = (0, 20, 50, 100, 150, 200)
THINKS_MS = 0.3
SEEING, THINKING, MOVING, GREY = "#1f62a8", "#c2571a", "#2c7a4b", "#555555"


class Thoughtful(Bot):
    """`hard`'s strategy, taking a known time over each choice."""

    def __init__(self):
        self.hard = load("hard").bot(self.rng.getrandbits(32))

    def choose(self, view):
        done = time.perf_counter() + THINKS_MS / 1_000
        move = self.hard.choose(view)
        while time.perf_counter() < done:
            pass
        return move


def measure(games: int, thinking_games: int) -> dict[tuple[str, str, str], list]:
    def against_hard(player, games=games, **options):
        return evaluate(player, "hard", games=games, seed=1, **options)

    return {
        ("seeing: a fixed lag", SEEING, "o-"): [against_hard(f"hard@hard,lag={ms}") for ms in DELAYS_MS],
        ("seeing: a random lag", SEEING, "o--"): [
            against_hard(f"hard@hard,lag={ms},lag_jitter={int(ms > 0)}") for ms in DELAYS_MS
        ],
        ("thinking", THINKING, "s-"): [
            against_hard(Thoughtful, thinking_games, reflexes="hard", charge_thinking=ms / THINKS_MS)
            for ms in DELAYS_MS
        ],
        ("moving", MOVING, "^:"): [against_hard(f"hard@{250 + ms}ms,chain={150 + ms}") for ms in DELAYS_MS],
    }


def draw_win_rates(curves: dict, path: Path) -> None:
    figure = Figure(figsize=(7, 3.8), dpi=110, layout="constrained")
    axes = figure.add_subplot()
    for (name, colour, style), results in curves.items():
        axes.fill_between(
            DELAYS_MS, *zip(*(each.interval for each in results), strict=True), color=colour, alpha=0.2, lw=0
        )
        axes.plot(DELAYS_MS, [each.win_rate for each in results], style, color=colour, label=name, ms=5)
    axes.set(xlabel="added delay (ms)", ylabel="rounds won against hard", ylim=(0, 0.55), xticks=DELAYS_MS)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(path)


def draw_timeline(path: Path) -> None:
    figure = Figure(figsize=(7, 1.7), dpi=110, layout="constrained")
    axes = figure.add_subplot(xlim=(-45, 485), ylim=(-1.5, 1.3))
    spans = ((0, 100, "seeing\nlag", SEEING), (100, 190, "thinking\nif charged", THINKING))
    for start, end, name, colour in (*spans, (190, 440, "moving\nreaction, or chain", MOVING)):
        axes.barh(0.5, end - start, 1.1, start, color=colour, edgecolor="white")
        axes.text((start + end) / 2, 0.5, name, color="white", ha="center", va="center")
    for at, event in (
        (0, "the table\nchanges"),
        (100, "the player sees it\nand is asked"),
        (440, "its card\nlands"),
    ):
        axes.plot([at, at], [-0.45, 1.05], color=GREY, lw=1)
        axes.text(at, -0.55, event, color=GREY, ha="center", va="top")
    axes.axis("off")
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=200_000, help="rounds for each point")
    parser.add_argument(
        "--thinking-games", type=int, default=2_000, help="likewise for thinking, which is slow"
    )
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[1] / "docs" / "images")
    args = parser.parse_args()
    curves = measure(args.games, args.thinking_games)
    print(f"{'added ms':<22}", *(f"{ms:>6}" for ms in DELAYS_MS))
    for (name, *_), results in curves.items():
        print(f"{name:<22}", *(f"{each.win_rate:6.1%}" for each in results))
    draw_win_rates(curves, args.out / "delays.png")
    draw_timeline(args.out / "timeline.png")


if __name__ == "__main__":
    main()
