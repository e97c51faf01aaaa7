"""A win rate with its interval, from deals that are each played twice with the seats swapped."""

import contextlib
import dataclasses
import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from speed_agents.blas import ONE_BLAS_THREAD
from speed_agents.driver.batch import COUNTS, Driver
from speed_agents.players import PlayerLike, load
from speed_agents.policy import Player
from speed_env.errors import InputError, check_seed, number, whole_number
from speed_env.reflexes import Reflexes, ReflexesLike, described, reflex_choices, whose_lag
from speed_env.rules import Rules
from speed_env.support.arrays import Array
from speed_env.support.slices import MAX_THREADS, map_over

PAIRS_IN_A_BATCH = 1_024
"""Fixed, because a network's float32 results can change with the size of its batch."""
MAX_GAMES = 10**10
MAX_CHARGE = 1_000_000
_PRIOR_SQUARES = 0.25
"""Until the pairs show their own variance, the worst is assumed: that a pair tells no more than one game."""


@dataclass(frozen=True)
class Evaluation:
    """What `evaluate` found. It has a `win_rate`, and prints as a sentence that you can quote."""

    player: str
    opponent: str
    reflexes: Reflexes | tuple[Reflexes, ...]
    """Several, if each deal drew one for both players."""
    opponent_reflexes: Reflexes | tuple[Reflexes, ...]
    rules: Rules
    seed: int
    games: int
    wins: int
    losses: int
    draws: int
    interval: tuple[float, float]
    """Of 95%, for `win_rate`."""
    charge_thinking: float = 0.0
    plays_ahead: tuple[bool, bool] = (False, False)
    """Whether the player and the opponent opt in to the rule `play_ahead`, be it on or off."""

    @property
    def win_rate(self) -> float:
        """A draw counts as half a win."""
        return (self.wins + self.draws / 2) / self.games

    def __str__(self) -> str:
        unit = "rounds" if self.rules.rounds_to_win == 1 else "matches"
        result = (
            f"{self.player} ({described(self.reflexes)}) wins {self.win_rate:.1%} against {self.opponent} "
            f"({described(self.opponent_reflexes)}): "
            f"95% interval {self.interval[0]:.1%} to {self.interval[1]:.1%}, "
            f"{self.games:,} {unit}, seed {self.seed}"
        )
        names = (self.player, self.opponent) if self.player != self.opponent else ("the first", "the second")
        lag = whose_lag(names[0], self.reflexes, names[1], self.opponent_reflexes)
        thinking = thinking_note(self.charge_thinking) if self.charge_thinking else ""
        return "; ".join(filter(None, (result, self._rule_note(), lag, thinking)))

    def _rule_note(self) -> str:
        able = [name for name, can in zip((self.player, self.opponent), self.plays_ahead, strict=True) if can]
        return "with playing ahead" if self.rules.play_ahead else rule_off_note(self.rules, able)


@dataclass
class Score:
    """What pairs of games between a first and a second player add up to."""

    pairs: list[list[int]] = field(default_factory=lambda: [[0] * 3 for _ in range(3)])
    """`pairs[x][y]` deals gave the first `x` half points from seat 0 and `y` from seat 1."""
    rounds: int = 0
    counts: list[dict[str, int]] = field(default_factory=lambda: [dict.fromkeys(COUNTS, 0) for _ in range(2)])
    """Each player's `Tally`, summed."""
    forfeits: list[int] = field(default_factory=lambda: [0, 0])

    @staticmethod
    def of(driver: Driver) -> "Score":
        """Of the games of `deal_pairs` that have been played."""
        deals = len(points := half_points(driver))
        pairs = np.bincount(3 * points[:, 0] + points[:, 1], minlength=9).reshape(3, 3)
        by_seat = driver.counts().reshape(-1, 2, 2, len(COUNTS))[:deals].sum(axis=0, dtype=np.int64)
        counts = [dict(zip(COUNTS, own, strict=True)) for own in (by_seat[0] + by_seat[1, ::-1]).tolist()]
        return Score(pairs.tolist(), int(driver.rounds_played()[: 2 * deals].sum()), counts)

    def add(self, other: "Score") -> None:
        self.pairs = np.add(self.pairs, other.pairs).tolist()
        self.rounds += other.rounds
        for side in (0, 1):
            self.counts[side] = {name: self.counts[side][name] + other.counts[side][name] for name in COUNTS}
            self.forfeits[side] += other.forfeits[side]

    @property
    def games(self) -> int:
        return 2 * sum(map(sum, self.pairs))

    @property
    def losses_draws_wins(self) -> list[int]:
        """The first player's."""
        return [int(count) for count in np.sum(self.pairs, axis=0) + np.sum(self.pairs, axis=1)]

    @property
    def win_rate(self) -> float:
        _, draws, wins = self.losses_draws_wins
        return (wins + draws / 2) / self.games

    @property
    def pair_scores(self) -> Array:
        """How many deals gave the first player each of 0 to 4 half points."""
        return np.bincount(np.add.outer(range(3), range(3)).ravel(), np.ravel(self.pairs)).astype(np.int64)

    @property
    def interval(self) -> tuple[float, float]:
        return pair_interval(self.pair_scores)


def as_json(result: Evaluation) -> dict[str, Any]:
    spelled = {
        name: str(value) if isinstance(value := getattr(result, name), Reflexes) else [*map(str, value)]
        for name in ("reflexes", "opponent_reflexes")
    }
    return dataclasses.asdict(result) | spelled | {"win_rate": result.win_rate}


def rule_off_note(rules: Rules, able: Sequence[str]) -> str:
    """For those that play ahead, whose results then leave out what they were made for."""
    is_due = able and not rules.play_ahead
    return f"{' and '.join(able)} could play ahead, but the rule play_ahead is off" if is_due else ""


def thinking_note(charge: float) -> str:
    return (
        f"thinking was charged at {charge:g} times its measured time, so these results do not repeat exactly"
    )


def check_charge(charge: object) -> float:
    return number("charge_thinking", float(charge) if isinstance(charge, bool) else charge, 0, MAX_CHARGE)


def evaluate(
    player: PlayerLike,
    opponent: PlayerLike = "hard",
    *,
    reflexes: ReflexesLike | Sequence[ReflexesLike] | None = None,
    games: int = 10_000,
    rules: str | Rules = "classic",
    rounds_to_win: int | None = None,
    seed: int | None = None,
    tick_ms: int = 10,
    charge_thinking: float = 0.0,
    threads: int = 1,
) -> Evaluation:
    """How often `player` beats `opponent`. `reflexes` gives both the same ones; otherwise each has its own.

    From a list of reflexes each deal draws one. A game is a single round, unless `rounds_to_win` or a
    `Rules` object says otherwise. `charge_thinking` times each decision's measured time is added to its
    card's delay. `threads` share the games of scripted bots and `.npz` policies, with the same result.
    """
    if rounds_to_win is not None or not isinstance(rules, Rules):
        rules = Rules.preset(rules, rounds_to_win=1 if rounds_to_win is None else rounds_to_win)
    seed, is_list = check_seed(seed), isinstance(reflexes, list | tuple)
    choices = tuple(reflex_choices(rules, reflexes, "both players")) if is_list else ()
    shared: Any = choices[0] if choices else reflexes
    first, second = load(player, reflexes=shared), load(opponent, reflexes=shared)
    charge, drawn, score = check_charge(charge_thinking), choices if len(choices) > 1 else (), Score()
    threads, policies = whole_number("threads", threads, 1, MAX_THREADS), (first.policy, second.policy)
    if charge or not all(each.is_quick for each in policies):
        threads = 1  # Ctrl-C cannot stop another thread in mid-batch.

    def play(pairs: range) -> Score:
        return Score.of(
            play_pairs(first, second, rules, seed, pairs, tick_ms=tick_ms, charge=charge, drawn=drawn)
        )

    unplayed = batches(pairs_in(games))
    with ONE_BLAS_THREAD:
        while at_once := list(itertools.islice(unplayed, threads)):
            for part in map_over(at_once, play):
                score.add(part)
    losses, draws, wins = score.losses_draws_wins
    return Evaluation(
        player=first.name,
        opponent=second.name,
        reflexes=drawn or first.reflexes,
        opponent_reflexes=drawn or second.reflexes,
        rules=rules,
        seed=seed,
        games=score.games,
        wins=wins,
        losses=losses,
        draws=draws,
        interval=score.interval,
        charge_thinking=charge,
        plays_ahead=(first.policy.plays_ahead, second.policy.plays_ahead),
    )


def pairs_in(games: int) -> int:
    if whole_number("games", games, 2, MAX_GAMES) % 2:
        raise InputError(f"games must be even, since each deal is played from both seats: try {games + 1:,}")
    return int(games) // 2


def batches(pairs: int) -> Iterator[range]:
    return (range(start, min(start + PAIRS_IN_A_BATCH, pairs)) for start in range(0, pairs, PAIRS_IN_A_BATCH))


def play_pairs(
    first: Player,
    second: Player,
    rules: Rules,
    seed: int,
    pairs: range,
    *,
    charge: float = 0.0,
    **options: Any,
) -> Driver:
    """Play the games of `deal_pairs`."""
    with contextlib.closing(deal_pairs(first, second, rules, seed, pairs, **options)) as driver:
        driver.play_out(charge)
    return driver


def deal_pairs(
    first: Player,
    second: Player,
    rules: Rules,
    seed: int,
    pairs: range,
    *,
    tick_ms: int = 10,
    logged: range = range(0),
    drawn: Sequence[Reflexes] = (),
) -> Driver:
    """Start those deals of `seed`. Row 2n has `first` in seat 0; row 2n + 1 has the same deal, swapped."""
    driver = Driver(2 * len(pairs), rules, tick_ms)
    for order, player in enumerate((first, second)):
        number = driver.enrol(player)
        driver.seat(number, order, slice(0, None, 2))
        driver.seat(number, 1 - order, slice(1, None, 2))
    if drawn:
        driver.choices = driver.games.choices([[each, each] for each in drawn])
    driver.games.key(seed, numbers=np.arange(pairs.start, pairs.stop).repeat(2))
    driver.log_rows(logged)
    driver.start()
    return driver


def half_points(driver: Driver) -> Array:
    """For `deal_pairs`' first player, by played pair and game: 2 for a win, 1 for a draw, 0 for a loss."""
    return np.asarray(1 + driver.results()[: driver.games_ended()].reshape(-1, 2) * [1, -1])


def mean_interval(win_rates: Sequence[float]) -> tuple[float, float, float]:
    """The mean of several runs' win rates, and the ends of Student's 95% interval: NaN for a single run."""
    from scipy import stats

    count, mean = len(win_rates), float(np.mean(win_rates))
    if count == 1:
        return mean, math.nan, math.nan
    margin = float(stats.t.ppf(0.975, count - 1) * stats.sem(win_rates))
    return mean, max(0.0, mean - margin), min(1.0, mean + margin)


def pair_interval(pair_scores: Array, tail: float = 0.025) -> tuple[float, float]:
    """The 95% interval of a win rate, from how many pairs scored 0, 1, 2, 3 and 4 half points.

    It is Korn and Graubard's: the exact binomial interval, for as many independent games as would have
    the variance that the pairs show. So it stays honest after a clean sweep and when every pair is split.
    """
    from scipy.special import betaincinv  # Here, so that a bot's host does not wait for the import.

    scores, pairs = np.linspace(0, 1, 5), int(pair_scores.sum())
    rate = float(pair_scores @ scores) / pairs
    observed, if_independent = pair_scores @ (scores - rate) ** 2, (pairs - 1) * rate * (1 - rate) / 2
    games = 2 * pairs * (if_independent + _PRIOR_SQUARES) / (observed + 2 * _PRIOR_SQUARES)
    wins, losses = games * rate, games * (1 - rate)
    low = float(betaincinv(wins, losses + 1, tail)) if wins else 0.0
    high = float(betaincinv(wins + 1, losses, 1 - tail)) if losses else 1.0
    return low, high
