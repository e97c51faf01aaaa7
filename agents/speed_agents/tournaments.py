"""A whole tournament from Python, as `speed tournament` runs it."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Unpack

if TYPE_CHECKING:
    from speed_agents.tournament.options import Options


def run_tournament(
    players: Iterable[str | os.PathLike[str]] = (), **options: "Unpack[Options]"
) -> dict[str, Any]:
    """Play the named players and the entries of `classes`, and give what `--json` prints.

    Each option is the command's, as in `games=200, out="results"`. It uses one worker unless told otherwise.
    """
    from speed_agents.tournament.opening import opened  # Here, so that an env does not wait for the imports.

    with opened(players, options) as tournament:
        workers = options.get("workers")
        return tournament.run(1 if workers is None else workers, options.get("scheduler")).results
