"""What a game is played with, for each way of starting one."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from speed_agents.policies.spelling import POLICY_SUFFIXES, shipped
from speed_agents.policy import split_spelling
from speed_env.errors import InputError
from speed_env.replay import Replay
from speed_env.rules import PRESETS, Rules
from speed_play.coach import daily
from speed_play.common import guide
from speed_play.storage import profiles
from speed_play.storage.deals import daily_seed
from speed_play.storage.ladder import Rung, rung_of
from speed_play.storage.opponents import EVEN, EVEN_STRATEGY, Opponent, short_name
from speed_play.storage.saved_games import UNNAMED, SavedGame, people_of
from speed_play.window.session import Session


class Duel(NamedTuple):
    """Two people at one screen."""

    names: tuple[str, str] = UNNAMED
    delays_ms: tuple[int, int] = (0, 0)
    """A handicap: each one's cards take that long to land."""
    wins: tuple[int, int] = (0, 0)
    """Of their games so far."""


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
    duel: Duel = dataclasses.field(default_factory=Duel)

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
    options = GameOptions(session.settings.rules, rules, session.opponent, seed, house_rules=house_rules)
    return dataclasses.replace(options, opponent=None, duel=duel_of(session)) if two_players else options


def duel_of(session: Session) -> Duel:
    settings, own = session.settings, session.profile
    others = (each for each in profiles.all_profiles() if each.folder != own.folder)
    far = next((each.name for each in others if profiles.number_of(each.folder) == settings.far_profile), "")
    near_ms, far_ms = (settings.handicap_ms if seat == settings.slowed_seat else 0 for seat in range(2))
    return Duel((settings.profile_name or UNNAMED[0], far or UNNAMED[1]), (near_ms, far_ms))


def ladder_game(rule_set: str, rung: Rung) -> GameOptions:
    return GameOptions(rule_set, PRESETS[rule_set], Opponent.of(rung.player()), kind="ladder")


def daily_game(session: Session, day: str) -> GameOptions:
    rules, opponent, seed = PRESETS[daily.RULE_SET], Opponent(daily.LEVEL), daily_seed(day)
    return GameOptions(
        daily.RULE_SET, rules, opponent, seed, "daily", session.records.has_seen(seed), day=day
    )


def guided_game() -> GameOptions:
    return GameOptions("quick", guide.RULES, Opponent(guide.NAME, loaded=guide.player()), 0, "guided")


def following(session: Session, options: GameOptions) -> GameOptions:
    """A fresh deal after that game."""
    if options.kind == "ladder" and options.opponent and (rung := rung_of(options.opponent.source)):
        return ladder_game(options.rule_set, rung)
    fresh = free_game(session, options.opponent is None, None, options.house_rules)
    return dataclasses.replace(fresh, duel=options.duel)


def played_on(session: Session, game: SavedGame, replay: Replay, at_ms: int) -> GameOptions:
    """It may load a policy, so call it in the background."""
    opponent, reflexes = None, replay.players[1].reflexes
    if game.opponent is not None and reflexes:
        name = split_spelling(game.opponent)[0]
        player = _opponent_named(session, name).player(game.rules).at(reflexes)
        opponent = Opponent(game.opponent, loaded=dataclasses.replace(player, name=replay.players[1].name))
    kind: Literal["ladder", "free"] = "ladder" if rung_of(game.opponent or "") else "free"
    start, duel = (replay, at_ms), Duel() if opponent else Duel(people_of(game), _handicaps(replay))
    return GameOptions(game.rules, replay.rules, opponent, replay.deal.seed, kind, True, start, duel=duel)


def _handicaps(replay: Replay) -> tuple[int, int]:
    delays = {
        each.seat: ms for each in replay.throws if (ms := each.lands_ms - each.chosen_ms) > replay.tick_ms
    }
    return delays.get(0, 0), delays.get(1, 0)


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
