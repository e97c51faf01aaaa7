"""The six scripted bots."""

from speed_agents.policies.strategies import ANY_CARD, HALF_AND_HALF, KEEP_GOING
from speed_agents.policy import Player, Scripted
from speed_env.reflexes import NAMED

_STRATEGIES = {"normal": HALF_AND_HALF, "hard": KEEP_GOING}
SCRIPTED = {
    name: Player(name, Scripted(_STRATEGIES.get(name, ANY_CARD)), reflexes)
    for name, reflexes in NAMED.items()
}
