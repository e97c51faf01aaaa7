"""Everything that the review of one game shows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from speed_agents.players import load
from speed_env.reflexes import NAMED
from speed_env.replay import Replay
from speed_env.table import Move
from speed_play.coach.advice import GAMES_POOLED, Advice, advise
from speed_play.coach.analysis import Analysis, Play, analyse
from speed_play.coach.fit import fit_reflexes
from speed_play.coach.progress import speed_of
from speed_play.storage.opponents import CHAMPION
from speed_play.storage.saved_games import Presses, SavedGame, aided_times, chances_of, presses_of

KINDS_OF_PLAY: dict[str, Callable[[Play], bool]] = {
    "All cards": lambda play: True,
    "After a flip": lambda play: play.cue == "flip",
    "Left pile": lambda play: play.pile == 0,
    "Right pile": lambda play: play.pile == 1,
    "King–ace": lambda play: play.is_king_ace,
    "In runs": lambda play: play.cue == "chain",
}


@dataclass(frozen=True)
class Side:
    """One person's part in the game."""

    analysis: Analysis
    better_moves: Sequence[Move | None]
    """For each slip, the champion's choice if it is another play."""
    advice: Advice
    presses: Presses
    usual_ms: int | None
    """Their speed before this game."""

    @property
    def costliest(self) -> int | None:
        """The place of the slip that is most worth seeing. A lost race was at least a try."""
        costs = [0 if slip.kind == "lost" else slip.ms for slip in self.analysis.slips]
        return costs.index(max(costs)) if costs else None


@dataclass(frozen=True)
class Review:
    replay: Replay
    sides: Sequence[Side]


def review_of(game: SavedGame, earlier: Sequence[SavedGame]) -> Review:
    """A damaged game raises `InputError`. Advice draws on the earlier games too, where it is one person's."""
    replay = Replay.from_json(game.replay)
    timeline, aided_ms = replay.timeline(), aided_times(game)
    history = [] if game.opponent is None else chances_of(earlier, last=GAMES_POOLED)
    usual_ms = speed_of([each for each in earlier if game.opponent and each.chances is not None])
    sides, champion = [], load(CHAMPION).bot()
    for seat in (0, 1) if game.opponent is None else (0,):
        analysis = analyse(timeline, seat, aided_ms)
        # The champion is asked what is best at this person's speed.
        counts = game.chances is not None or game.opponent is None
        games = [*history, analysis.chances] if counts else history
        chances = [chance for each in games for chance in each]
        own = fit_reflexes(chances) if any(chance.was_taken for chance in chances) else NAMED["easy"]
        views = (replace(timeline.view_at(slip.at_ms, seat), reflexes=own) for slip in analysis.slips)
        choices = zip(map(champion.choose, views), analysis.slips, strict=True)
        moves = [None if choice == slip.move else choice for choice, slip in choices]
        advice = advise(games, adds_up=game.opponent is not None)
        sides.append(Side(analysis, moves, advice, presses_of(game)[seat], usual_ms))
    return Review(replay, sides)
