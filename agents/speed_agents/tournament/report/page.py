"""The results as one HTML file, with nothing to fetch."""

import math
import warnings
from collections.abc import Iterator
from importlib import resources
from types import ModuleType

import jinja2

from speed_agents.hosting.watched_process import MAX_OUTPUT
from speed_agents.tournament.report import wording
from speed_agents.tournament.results import Report, ShownGame
from speed_env.errors import InputError
from speed_env.replay.transcript import transcript
from speed_env.user_text import printable, told_apart

_LOSS, _EVEN, _WIN = (230, 138, 62), (247, 247, 247), (86, 156, 214)  # Apart for colour-blind eyes too.
MAX_PLAYERS_WITH_INTERVALS_IN_CELLS = 12
MAX_THROWS_PLAYED = 1_000
MAX_BYTES_OF_PAIRINGS = 4 * 10**6
"""Of the games that the cross table leads to."""


def page_of(report: Report) -> str:
    results, names = report.results, wording.short_names(report.results)
    replay_page = _replay_page() if report.wins or any(own.games for own in report.details.values()) else None

    def element(game: ShownGame) -> str:
        if not (replay_page and game.replay) or len(game.replay.throws) > MAX_THROWS_PLAYED:
            return ""
        return str(replay_page.element_of(game.replay.timeline(), _names_in(game, names)))

    def lines(game: ShownGame) -> Iterator[str]:
        return transcript(game.replay.timeline(), _names_in(game, names)) if game.replay else iter(())

    elements, room = dict[tuple[str, str], str](), MAX_BYTES_OF_PAIRINGS
    for first, second in _nearest_first(report):
        own = {
            key: element(report.wins[key]) for key in ((first, second), (second, first)) if key in report.wins
        }
        if (room := room - sum(map(len, own.values()))) < 0:
            break
        elements |= own
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
        loader=jinja2.FunctionLoader(
            lambda name: resources.files(__package__).joinpath(name).read_text("utf-8")
        ),
    )
    challengers = [player for player in results["players"] if player.get("is_challenger")]
    rated = [player for player in results["players"] if player["elo"] is not None]
    ticks = _ticks([end for player in rated for end in player["elo_interval"]] or [0])
    return environment.get_template("page.html.jinja").render(
        report=report,
        results=results,
        names=names,
        labels=dict(zip(names, told_apart(list(names.values())), strict=True)),
        rows=challengers or results["players"],
        columns=(columns := [player for player in results["players"] if player not in challengers]),
        places={player["name"]: place for place, player in enumerate(results["players"], 1)},
        max_output=MAX_OUTPUT,
        replay_player=replay_page and replay_page.page_assets(),
        element=element,
        transcript=lines,
        elements=elements,
        wording=wording,
        cells=wording.cross_table(results),
        is_dense=len(columns) > MAX_PLAYERS_WITH_INTERVALS_IN_CELLS,
        colour=_colour,
        rated=rated,
        ticks=ticks,
        across=lambda elo: f"{10 + 80 * (elo - ticks[0]) / (ticks[-1] - ticks[0]):.2f}%",
    )


def _names_in(game: ShownGame, short_names: dict[str, str]) -> list[str]:
    """Not as the replay has them: a player may have been named from another folder since."""
    assert game.replay
    winner, loser = short_names[game.winner], short_names[game.loser]
    return [loser, winner] if game.replay.winner else [winner, loser]


def _nearest_first(report: Report) -> list[tuple[str, str]]:
    """The pairings, with the rated ones first and those of neighbours in the standings before others."""
    places = {player["name"]: place for place, player in enumerate(report.results["players"])}
    rows = sorted(
        wording.played(report.results),
        key=lambda row: (not row["rated"], abs(places[row["a"]] - places[row["b"]])),
    )
    return [(row["a"], row["b"]) for row in rows]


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
