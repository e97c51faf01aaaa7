"""The results as one HTML file, with nothing to fetch."""

import math
import warnings
from collections.abc import Iterator
from importlib import resources
from types import ModuleType

import jinja2

from speed_agents.hosting.watched_process import MAX_OUTPUT
from speed_agents.tournament.report import wording
from speed_agents.tournament.results import Report
from speed_env.errors import InputError, printable
from speed_env.replay import Replay
from speed_env.replay.transcript import transcript

_LOSS, _EVEN, _WIN = (230, 138, 62), (247, 247, 247), (86, 156, 214)  # Apart for colour-blind eyes too.
MAX_PLAYERS_WITH_INTERVALS_IN_CELLS = 12
MAX_THROWS_PLAYED = 1_000


def page_of(report: Report) -> str:
    replay_page = _replay_page() if any(own.games for own in report.details.values()) else None

    def shown(replay: Replay) -> tuple[str, Iterator[str]]:
        timeline, short = replay.timeline(), [names.get(name, name) for name in replay.names]
        page = replay_page if len(replay.throws) <= MAX_THROWS_PLAYED else None
        return page.element_of(timeline, short) if page else "", transcript(timeline, short)

    results, names = report.results, wording.short_names(report.results)
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    template = resources.files(__package__).joinpath("page.html.jinja").read_text("utf-8")
    rated = [player for player in results["players"] if player["elo"] is not None]
    ticks = _ticks([end for player in rated for end in player["elo_interval"]] or [0])
    return environment.from_string(template).render(
        results=results,
        details=report.details,
        names=names,
        max_output=MAX_OUTPUT,
        replay_player=replay_page and replay_page.page_assets(),
        shown=shown,
        wording=wording,
        cells=wording.cross_table(results),
        is_dense=len(results["players"]) > MAX_PLAYERS_WITH_INTERVALS_IN_CELLS,
        colour=_colour,
        rated=rated,
        ticks=ticks,
        across=lambda elo: f"{4 + 92 * (elo - ticks[0]) / (ticks[-1] - ticks[0]):.2f}%",
    )


def _replay_page() -> ModuleType | None:
    try:
        from speed_env.replay import page  # Here, so that only a report loads pygame.
    except InputError as error:
        warnings.warn(f"the report has its games as text only, since {error}", stacklevel=2)
        return None
    return page


def _colour(rate: float) -> str:
    # The square root spreads the rates near a half, where players of equal reflexes all lie.
    strength, far = math.sqrt(abs(2 * rate - 1)), _WIN if rate > 0.5 else _LOSS
    return "#" + "".join(f"{round(a + strength * (b - a)):02x}" for a, b in zip(_EVEN, far, strict=True))


def _ticks(values: list[float]) -> list[int]:
    low, high = min(*values, -1), max(*values, 1)
    steps = (digit * 10**power for power in range(9) for digit in (1, 2, 5))
    step = next(step for step in steps if (high - low) / step <= 7)
    return [step * place for place in range(math.floor(low / step), math.ceil(high / step) + 1)]
