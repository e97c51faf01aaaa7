"""A batch of games, the players seated at them, and the policies' answers."""

from collections.abc import Sequence

import numpy as np

from speed_agents.driver import loop
from speed_agents.policy import Chooser, Player, Policy, Question, ask
from speed_env.engine.games import NO_CHOICES, Games, reflexes_of
from speed_env.engine.log import ThrowLog
from speed_env.engine.state import NEVER, NONE, SIGHT, Tally, dtype_of
from speed_env.reflexes import Reflexes, check_hold_limit
from speed_env.replay import Contestant, Replay
from speed_env.rules import MAX_TIME_MS, Rules
from speed_env.support.arrays import Array

NO_ACTIONS = np.zeros(0, np.int64)
NO_THINKING = np.zeros(0)
MAX_LOGGED = 100
COUNTS: tuple[str, ...] = dtype_of(Tally).names or ()


class Driver:
    """`enrol` players, `seat` them, key and `start` the games, then `play_out` or `advance` them."""

    def __init__(self, count: int, rules: str | Rules, tick_ms: int = 10) -> None:
        self.games = Games(count, rules, tick_ms, loop.SEATED_GAME)
        self.rules, self.seated_games = self.games.rules, self.games.rows
        self.all_rows = np.arange(count, dtype=np.int64)
        self.players: list[Player | None] = []
        self.log = ThrowLog()
        self._policies: list[Policy] = []
        self._policy_of_player: list[int] = []
        self._choosers: dict[int, Chooser] = {}
        self.logged_rows = range(0)
        self.choices = NO_CHOICES
        """Reflexes from which each game draws one, in place of its players' own; see `Games.choices`."""

    def enrol(self, player: Player | None) -> int:
        """Give a player (None for a person) the number by which it is seated.

        Players that share a policy object, at whatever reflexes, are asked in one batch.
        """
        if player is not None:
            check_hold_limit(self.rules, player.reflexes, player.name)
        policy = player.policy if player is not None and player.policy.strategy is None else None
        if policy is not None and policy not in self._policies:
            self._policies.append(policy)
        self._policy_of_player.append(-1 if policy is None else self._policies.index(policy))
        self.players.append(player)
        return len(self.players) - 1

    def seat(self, number: int, seat: int, rows: Array | slice = slice(None)) -> None:
        """Seat an enrolled player in those rows from their next deal on."""
        player, lineups = self.players[number], self.seated_games["next_lineup"]
        lineups["players"][rows, seat] = number
        lineups["reflexes"][rows, seat] = self.games.admit(None if player is None else player.reflexes)
        strategy = loop.NOT_ASKED if player is None else player.policy.strategy
        lineups["strategies"][rows, seat] = loop.HANDED_OUT if strategy is None else strategy
        lineups["plays_ahead"][rows, seat] = self.rules.play_ahead and bool(
            player and player.policy.plays_ahead
        )

    def lift_play_ahead(self, rows: Array) -> None:
        """Those rows, once seated, play without the rule. Only a policy that reads sights can tell."""
        self.games.states["rules"]["play_ahead"][rows] = False
        self.seated_games["next_lineup"]["plays_ahead"][rows] = False

    def give_reflexes(self, seat: int, rows: Array, reflexes: Sequence[Reflexes], places: Array) -> None:
        """In place of the seated players' own. `places` says which of them each row takes."""
        states = self.games.choices([reflexes])[0]
        self.seated_games["next_lineup"]["reflexes"][rows, seat] = states[places]

    def log_rows(self, rows: range) -> None:
        """Keep the throws of those rows, `MAX_LOGGED` at most, for `replay`."""
        self.seated_games["log_place"] = 0
        self.seated_games["log_place"][rows.start : rows.stop] = range(1, len(rows) + 1)
        self.logged_rows = rows

    def forget_games(self) -> None:
        """Before a reset: no log entry and no bot's notes carry over."""
        self.log.clear()
        self.close()

    def start(self, until: int = NEVER) -> None:
        self.forget_games()
        self.advance(self.all_rows, loop.START, until=until)

    def advance(
        self,
        rows: Array,
        seat: int = loop.NOBODY,
        actions: Array = NO_ACTIONS,
        until: int = NEVER,
        asked_in: Games | None = None,
        thinking_ms: Array = NO_THINKING,
    ) -> None:
        games, then = self.games, asked_in or self.games
        loop.advance(
            games.rows, games.histories, then.rows, then.histories, rows, seat, actions, thinking_ms, until,
            games.deck, self.choices, self.log.rows,
        )  # fmt: skip

    def play_out(self, charge_thinking: float = 0) -> None:
        """Play every game to its end."""
        busy_until, started = np.zeros((len(self.all_rows), 2)), 0
        while started < len(self.all_rows):
            limits = [limit for policy in self._policies if (limit := policy.games_at_once)]
            group = slice(started, started + min(limits, default=len(self.all_rows)))
            numbers, waiting, started = self.all_rows[group], self.seated_games["waiting"][group], group.stop
            seat = idle_seats = 0
            while idle_seats < 2:
                rows = numbers[waiting[:, seat].nonzero()[0]]
                if rows.size and charge_thinking:
                    self._answer_timed(rows, seat, charge_thinking, busy_until[:, seat])
                elif rows.size:
                    self.advance(rows, seat, self.ask(rows, seat))
                seat, idle_seats = 1 - seat, 0 if rows.size else idle_seats + 1

    def _answer_timed(self, rows: Array, seat: int, charge: float, busy_until: Array) -> None:
        """One decision at a time. Thinking that ended in a wait holds up the next card until it is done."""
        actions, seconds = np.empty(len(rows), np.int64), np.empty(len(rows))
        for place, number in enumerate(self.seated_games["players"][rows, seat].tolist()):
            chooser = self.chooser(self._policy_of_player[number])
            (actions[place],) = ask(chooser, self.question(rows[place : place + 1], seat))
            seconds[place] = chooser.thinking_s
        now = self.games.states["now"][rows]
        thinking_ms = np.minimum((busy_until[rows] - now).clip(0) + 1_000 * charge * seconds, MAX_TIME_MS)
        busy_until[rows] = now + thinking_ms
        self.advance(rows, seat, actions, thinking_ms=thinking_ms)

    def waiting(self, seat: int) -> Array:
        return self.seated_games["waiting"][:, seat].nonzero()[0]

    def question(self, rows: Array, seat: int) -> Question:
        sights, streams = np.empty(len(rows), SIGHT), np.empty(len(rows), np.uint64)
        loop.gather(self.seated_games, self.games.histories, rows, seat, sights, streams)
        return Question(self.rules, sights, 2 * rows + seat, streams)

    def ask(self, rows: Array, seat: int) -> Array:
        """That seat's actions in those rows, with one batch for each policy."""
        if len(self._policies) == 1:
            return ask(self.chooser(0), self.question(rows, seat))
        policies = np.array(self._policy_of_player)[self.seated_games["players"][rows, seat]]
        actions = np.empty(len(rows), np.int64)
        for policy in sorted(set(policies.tolist())):
            chosen = policies == policy
            actions[chosen] = ask(self.chooser(policy), self.question(rows[chosen], seat))
        return actions

    def chooser(self, policy: int) -> Chooser:
        if policy not in self._choosers:
            self._choosers[policy] = self._policies[policy].chooser()
        return self._choosers[policy]

    def results(self) -> Array:
        """Seat 0's result in each finished game: 1, -1, or 0 for a draw."""
        winners = self.games.states["winner"]
        return np.where(winners == NONE, 0, 1 - 2 * winners)

    def rounds_played(self) -> int:
        return int(self.games.states["round"].sum()) + len(self.all_rows)

    def counts(self) -> Array:
        """`COUNTS`, by game and seat."""
        return np.asarray(self.games.states["players"]["tally"].view((np.int32, len(COUNTS))))

    def replay(self, row: int = 0) -> Replay:
        """A logged row's game so far."""
        players = [self.players[number] for number in self.seated_games["players"][row]]
        people = ["You", "You"] if any(players) else ["Player 1", "Player 2"]
        names = [player.name if player else person for person, player in zip(people, players, strict=True)]
        reflexes = map(reflexes_of, self.games.states["players"]["reflexes"][row])
        throws = self.log.throws(self.logged_rows.index(row))
        return Replay.of_game(self.games, row, throws, list(map(Contestant, names, reflexes)))

    def close(self) -> None:
        while self._choosers:
            self._choosers.popitem()[1].close()
