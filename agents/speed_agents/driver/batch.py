"""A batch of games, the players seated at them, and the policies' answers."""

import dataclasses
from collections.abc import Callable, Sequence

import numpy as np

from speed_agents.driver import loop
from speed_agents.policy import Chooser, Player, Policy, Question, ask
from speed_env.engine.games import NO_CHOICES, Games, reflexes_of
from speed_env.engine.log import ThrowLog
from speed_env.engine.state import NEVER, NONE, OVER, SIGHT, Tally, dtype_of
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
            games.rows, games.lags, then.rows, then.lags, rows, seat, actions, thinking_ms, until,
            games.deck, self.choices, self.log.rows,
        )  # fmt: skip

    def play_out(self, charge_thinking: float = 0, stops: Callable[[], bool] = lambda: False) -> None:
        """Play every game to its end. One by one, it leaves off after a pair of games if it `stops`."""
        if charge_thinking or any(policy.plays_alone for policy in self._policies):
            for row in range(len(self.all_rows)):
                self._play_alone(row, charge_thinking)
                if row % 2 and stops():
                    break
            return
        seat = idle_seats = 0
        while idle_seats < 2:
            if (rows := self.waiting(seat)).size:
                self.advance(rows, seat, self.ask(rows, seat))
            seat, idle_seats = 1 - seat, 0 if rows.size else idle_seats + 1

    def _play_alone(self, row: int, charge_thinking: float) -> None:
        """Play one game to its end. Thinking that ended in a wait holds up the next card until it is done."""
        games, histories, log = self.seated_games, self.games.lags, self.log.rows
        sights, choosers, answerers = np.empty(1, SIGHT), {}, {}
        for side, number in enumerate(games["players"][row].tolist()):
            if (policy := self._policy_of_player[number]) >= 0:
                choosers[side], question = (
                    self.chooser(policy),
                    self.question(self.all_rows[row : row + 1], side),
                )
                answerers[side] = choosers[side].answerer(dataclasses.replace(question, sights=sights))
        seat, action, thinking_ms, busy_until = loop.NOBODY, 0, 0.0, [0.0, 0.0]
        while (
            seat := loop.answer_and_look(games, histories, row, seat, action, thinking_ms, log, sights)
        ) >= 0:
            action = answerers[seat]()
            if charge_thinking:
                now = int(self.games.states["now"][row])
                held_ms = max(0, busy_until[seat] - now) + 1_000 * charge_thinking * choosers[seat].thinking_s
                thinking_ms = min(held_ms, float(MAX_TIME_MS))
                busy_until[seat] = now + thinking_ms

    def waiting(self, seat: int) -> Array:
        return self.seated_games["waiting"][:, seat].nonzero()[0]

    def question(self, rows: Array, seat: int) -> Question:
        sights, streams = np.empty(len(rows), SIGHT), np.empty(len(rows), np.uint64)
        loop.gather(self.seated_games, self.games.lags, rows, seat, sights, streams)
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

    def games_ended(self) -> int:
        return int(np.count_nonzero(self.games.states["phase"] == OVER))

    def rounds_played(self) -> Array:
        return np.asarray(self.games.states["round"] + 1)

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
