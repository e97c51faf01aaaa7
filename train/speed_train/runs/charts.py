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

from speed_env.support.arrays import Array
from speed_env.support.files import write_report

_BLUE, _GREY = "#1f62a8", "#8a8a8a"


def draw_curve(path: Path, curve: Sequence[Sequence[float]], title: str) -> None:
    steps, _, training, win_rate, low, high = np.array(curve).reshape(-1, 6).T
    figure, axes = _chart(title)
    axes.fill_between(steps, low, high, color=_BLUE, alpha=0.18, linewidth=0)
    axes.plot(
        steps,
        win_rate,
        "o-",
        color=_BLUE,
        markersize=4,
        label="on the deals that choose the best, with 95% interval",
    )
    axes.plot(steps, training, ":", color=_GREY, label="in training, while it explores")
    axes.set_xlim(left=0)
    axes.set_xlabel("decisions trained on")
    axes.xaxis.set_major_formatter(EngFormatter())
    _save(figure, axes, path)


def draw_sweep(path: Path, cells: Array, summary: Array, opponent: str) -> None:
    """`cells` has rows of delay, lag and win rate; `summary` of delay, seeds, mean, its interval and lag."""
    delays, _, means, lows, highs, lags = summary.T
    is_by_lag = len(set(delays)) == 1 < len(set(lags))
    along, lines = (lags, delays) if is_by_lag else (delays, lags)
    figure, axes = _chart(f"Trained at each {'lag' if is_by_lag else 'delay'}, against {opponent}")
    for line in sorted(set(lines)):
        on, is_alone = lines == line, len(set(lines)) == 1
        axes.errorbar(
            along[on],
            means[on],
            [(means - lows)[on], (highs - means)[on]],
            fmt="o-",
            markersize=4,
            capsize=4,
            label="mean, with 95% interval across seeds" if is_alone else f"lag {line:g} ms",
        )
    axes.plot(
        cells[:, int(is_by_lag)], cells[:, 2], "x", color=_GREY, markersize=4, zorder=3, label="one seed"
    )
    axes.set_xlabel(f"the learner's {'lag' if is_by_lag else 'reaction delay'} (ms)")
    _save(figure, axes, path)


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
    write_report(path, image.getvalue())
