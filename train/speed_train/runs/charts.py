"""The pictures: a run's learning curve, and a sweep's win rate against delay."""

import io
import textwrap
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from speed_agents.policy import Player
from speed_env.reflexes import Reflexes
from speed_env.support.arrays import Array
from speed_env.support.files import write_atomically

_BLUE, _GREY = "#1f62a8", "#8a8a8a"


def draw_curve(
    path: Path, curve: Sequence[Sequence[float]], reflexes: Reflexes, judges: Sequence[Player]
) -> None:
    steps, _, training, win_rate, low, high = np.array(curve).reshape(-1, 6).T
    figure, axes = _chart(f"The learner ({reflexes}) against {', '.join(map(_label, judges))}")
    axes.fill_between(steps, low, high, color=_BLUE, alpha=0.18, linewidth=0)
    axes.plot(steps, win_rate, "o-", color=_BLUE, markersize=4, label="selection deals, with 95% interval")
    axes.plot(steps, training, ":", color=_GREY, label="training games")
    axes.set_xlim(left=0)
    axes.set_xlabel("decisions trained on")
    axes.xaxis.set_major_formatter(EngFormatter())
    _save(figure, axes, path)


def draw_sweep(path: Path, cells: Array, summary: Array, opponent: Player) -> None:
    """`cells` has rows of delay and win rate; `summary` of delay, seeds, mean and its interval."""
    figure, axes = _chart(f"Trained at each delay, against {_label(opponent)}")
    delays, _, means, lows, highs = summary.T
    axes.errorbar(
        delays, means, [means - lows, highs - means], fmt="o-", color=_BLUE, markersize=4, capsize=4,
        label="mean, with 95% interval across seeds",
    )  # fmt: skip
    axes.plot(*cells.T, "x", color=_GREY, markersize=4, zorder=3, label="one seed")
    axes.set_xlabel("the learner's reaction delay (ms)")
    _save(figure, axes, path)


def _label(player: Player) -> str:
    return f"{Path(player.name).name.partition('@')[0]} ({player.reflexes})"


def _chart(title: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(7.5, 4.5), dpi=120, layout="constrained")
    axes = figure.add_subplot()
    axes.set_title(textwrap.fill(title, 80, max_lines=3), parse_math=False, fontsize=11)
    axes.axhline(0.5, color="black", linewidth=0.6)
    axes.set_ylabel("rounds won")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _save(figure: Figure, axes: Axes, path: Path) -> None:
    axes.legend(frameon=False)
    image = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # A player's name may be in any script.
        figure.savefig(image, format="png")
    write_atomically(path, image.getvalue())
