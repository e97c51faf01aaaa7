"""What a game is played with, for each way of starting one."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from speed_agents.policies.spelling import POLICY_SUFFIXES, shipped
from speed_agents.policy import split_spelling
from speed_env.errors import InputError
from speed_env.replay import Replay
from speed_env.rules import PRESETS, Rules
from speed_play.coach import daily
from speed_play.common import guide
from speed_play.storage.ladder import Rung, rung_of
from speed_play.storage.opponents import EVEN, EVEN_STRATEGY, Opponent, short_name
from speed_play.storage.saved_games import SavedGame
from speed_play.window.session import Session


@dataclass(frozen=True)
class GameOptions:
    rule_set: str
    rules: Rules
    opponent: Opponent | None
    """None when two people play."""
    seed: int | None = None
    kind: Literal["free", "ladder", "daily", "guided"] = "free"
    is_repeat: bool = False
    """The person has seen the deal."""
    start: tuple[Replay, int] | None = None
    """A game to take up, and from when."""
    day: str | None = None
    house_rules: Mapping[str, object] | None = None
    """From the command line. They hold for the games that follow this one."""

    @property
    def people(self) -> tuple[int, ...]:
        """The seats that people hold."""
        return (0,) if self.opponent else (0, 1)

    @property
    def deck(self) -> tuple[int, ...] | None:
        return guide.DECK if self.kind == "guided" else None

    @property
    def is_first_daily_try(self) -> bool:
        return self.day is not None and not self.is_repeat

    @property
    def can_change_opponent(self) -> bool:
        return self.opponent is not None and self.kind == "free" and not self.is_repeat


def free_game(
    session: Session,
    two_players: bool = False,
    seed: int | None = None,
    house_rules: Mapping[str, object] | None = None,
) -> GameOptions:
    """On the present settings."""
    rules = Rules.preset(session.settings.house_rules(), **house_rules or {})
    opponent = None if two_players else session.opponent
    return GameOptions(session.settings.rules, rules, opponent, seed, house_rules=house_rules)


def ladder_game(rule_set: str, rung: Rung) -> GameOptions:
    return GameOptions(rule_set, PRESETS[rule_set], Opponent.of(rung.player()), kind="ladder")


def daily_game(session: Session, day: str) -> GameOptions:
    records = session.records  # Read anew: another window may have dealt it.
    was_seen = day in (records.settings().daily_begun, *(game.daily for game in records.games()))
    rules, opponent = PRESETS[daily.RULE_SET], Opponent(daily.LEVEL)
    return GameOptions(daily.RULE_SET, rules, opponent, daily.seed_of(day), "daily", was_seen, day=day)


def guided_game() -> GameOptions:
    return GameOptions("quick", guide.RULES, Opponent(guide.NAME, loaded=guide.player()), 0, "guided")


def following(session: Session, options: GameOptions) -> GameOptions:
    """A fresh deal after that game."""
    if options.kind == "ladder" and options.opponent and (rung := rung_of(options.opponent.source)):
        return ladder_game(options.rule_set, rung)
    return free_game(session, options.opponent is None, None, options.house_rules)


def played_on(session: Session, game: SavedGame, replay: Replay, at_ms: int) -> GameOptions:
    """It may load a policy, so call it in the background."""
    opponent, reflexes = None, replay.players[1].reflexes
    if game.opponent is not None and reflexes:
        name = split_spelling(game.opponent)[0]
        player = _opponent_named(session, name).player(game.rules).at(reflexes)
        opponent = Opponent(game.opponent, loaded=dataclasses.replace(player, name=replay.players[1].name))
    kind: Literal["ladder", "free"] = "ladder" if rung_of(game.opponent or "") else "free"
    return GameOptions(game.rules, replay.rules, opponent, replay.deal.seed, kind, True, (replay, at_ms))


def _opponent_named(session: Session, name: str) -> Opponent:
    if rung := rung_of(name):
        return Opponent.of(rung.player())
    for guest in session.guests:
        if split_spelling(guest.source)[0] == name:
            return guest
    if name in (EVEN, *shipped()) or name.endswith(POLICY_SUFFIXES):
        return Opponent.of(EVEN_STRATEGY if name == EVEN else name)
    raise InputError(
        f"{short_name(name)} is a program, and is not run unasked: drop it on this window first."
    )
