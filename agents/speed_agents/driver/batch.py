"""Many games, the players seated at them, and the policies' answers."""

from collections.abc import Sequence

import numpy as np

from speed_agents.driver import loop
from speed_agents.policy import Chooser, Player, Policy, Question, Scripted
from speed_env.engine import setup
from speed_env.engine.log import ThrowLog
from speed_env.engine.reading import table_of
from speed_env.engine.state import ACTIONS, NEVER, SIGHT
from speed_env.errors import InputError, whole_number
from speed_env.replay import Contestant, Deal, Replay
from speed_env.rules import Rules, check_tick
from speed_env.support.arrays import Array
from speed_env.table import Table

NO_ACTIONS = np.zeros(0, np.int64)


class Driver:
    """`enrol` players, `seat` them, `start` the games, then `play_out` or `advance` them."""

    def __init__(self, count: int, rules: Rules, tick_ms: int = 10) -> None:
        self.rules = rules
        self.seated_games = np.zeros(
            whole_number("the number of games", count, 1, setup.MAX_GAMES), loop.SEATED_GAME
        )
        self.seated_games["game"]["rules"] = setup.rule_state(rules, check_tick(tick_ms))
        self.all_rows = np.arange(count, dtype=np.int64)
        self.players: list[Player | None] = []
        self.scratch = np.zeros(1, SIGHT)
        self.log = ThrowLog()
        self._policies: list[Policy] = []
        self._policy_of_player: list[int] = []
        self._choosers: dict[int, Chooser] = {}
        self._logged_row: int | None = None

    @property
    def games(self) -> Array:
        return self.seated_games["game"]

    def enrol(self, player: Player | None) -> int:
        """Give a player (None for a person) the number by which it is seated.

        Players that share a policy object, at whatever reflexes, are asked in one batch.
        """
        policy = None
        if player is not None:
            setup.check_hold_limit(self.rules, player.reflexes, player.name)
            policy = player.policy
        if isinstance(policy, Policy) and policy not in self._policies:
            self._policies.append(policy)
        self._policy_of_player.append(self._policies.index(policy) if isinstance(policy, Policy) else -1)
        self.players.append(player)
        return len(self.players) - 1

    def seat(self, number: int, seat: int, tables: Array | slice = slice(None)) -> None:
        """Seat an enrolled player at those tables from their next deal on."""
        player, lineups = self.players[number], self.seated_games["next_lineup"]
        lineups["players"][tables, seat] = number
        lineups["reflexes"][tables, seat] = setup.reflex_state(None if player is None else player.reflexes)
        strategy = loop.NOT_ASKED if player is None else loop.HANDED_OUT
        if player is not None and isinstance(player.policy, Scripted):
            strategy = player.policy.strategy
        lineups["strategies"][tables, seat] = strategy

    def key_games(self, seed: int, game_numbers: Array) -> None:
        """Make each table's next deal the first episode of that game of `seed`."""
        self.games["game_key"] = setup.game_keys(seed, game_numbers)
        self.games["episode"] = 0

    def log_row(self, table: int) -> None:
        """Keep one table's throws, for `replay`."""
        self.seated_games["is_logged"] = self.all_rows == table
        self._logged_row = table

    def forget_games(self) -> None:
        """Before a reset: no log entry and no bot's notes carry over."""
        self.log.clear()
        self.close()

    def start(self, deck: Array = setup.NO_DECK, until: int = NEVER) -> None:
        self.forget_games()
        loop.advance(
            self.seated_games, self.all_rows, loop.START, NO_ACTIONS, until, deck, self.scratch, self.log.rows
        )

    def advance(
        self, tables: Array, seat: int = loop.NOBODY, actions: Array = NO_ACTIONS, until: int = NEVER
    ) -> None:
        loop.advance(
            self.seated_games, tables, seat, actions, until, setup.NO_DECK, self.scratch, self.log.rows
        )

    def play_out(self) -> None:
        """Play every game to its end."""
        while self.seated_games["waiting"].any():
            for seat in (0, 1):
                tables = self.waiting(seat)
                if tables.size:
                    self.advance(tables, seat, self.ask(tables, seat))

    def waiting(self, seat: int) -> Array:
        return self.seated_games["waiting"][:, seat].nonzero()[0]

    def question(self, tables: Array, seat: int) -> Question:
        sights, streams = np.empty(len(tables), SIGHT), np.empty(len(tables), np.uint64)
        loop.gather(self.seated_games, tables, seat, sights, streams)
        return Question(self.rules, sights, 2 * tables + seat, streams)

    def ask(self, tables: Array, seat: int) -> Array:
        """That seat's actions at those tables, with one batch for each policy."""
        if len(self._policies) == 1:
            return ask(self.chooser(0), self.question(tables, seat))
        policies = np.array(self._policy_of_player)[self.seated_games["players"][tables, seat]]
        actions = np.empty(len(tables), np.int64)
        for policy in sorted(set(policies.tolist())):
            chosen = policies == policy
            actions[chosen] = ask(self.chooser(policy), self.question(tables[chosen], seat))
        return actions

    def chooser(self, policy: int) -> Chooser:
        if policy not in self._choosers:
            self._choosers[policy] = self._policies[policy].chooser()
        return self._choosers[policy]

    def table(self, table: int) -> Table:
        return table_of(self.games[table], self.rules)

    def replay(self, deal: Deal) -> Replay:
        """The logged table's game so far."""
        assert self._logged_row is not None
        first, second = _contestants(
            [self.players[number] for number in self.seated_games["players"][self._logged_row]]
        )
        return Replay.of_game(self.games[self._logged_row], self.log, self.rules, deal, (first, second))

    def close(self) -> None:
        while self._choosers:
            close_chooser(self._choosers.popitem()[1])


def ask(chooser: Chooser, question: Question) -> Array:
    """A chooser's answers, checked so that they may go to compiled code."""
    actions = np.array(chooser(question), np.int64)
    if actions.shape != question.seats.shape or actions.min() < loop.FORFEIT or actions.max() >= ACTIONS:
        raise InputError(
            f"a policy must give one action from 0 to {ACTIONS - 1} for each of {len(question.seats)} seats"
        )
    return actions


def close_chooser(chooser: Chooser) -> None:
    getattr(chooser, "close", lambda: None)()


def _contestants(players: Sequence[Player | None]) -> list[Contestant]:
    people = ["You", "You"] if any(players) else ["Player 1", "Player 2"]
    return [
        Contestant(person, None) if player is None else Contestant(player.name, player.reflexes)
        for person, player in zip(people, players, strict=True)
    ]
