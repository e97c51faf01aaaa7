"""Which players the page can run exactly, and the form in which it takes them."""

import base64
import functools
from dataclasses import asdict
from typing import Any, NoReturn

from speed_agents.players import load
from speed_agents.policies import strategies
from speed_agents.policies.loading import load_spelling
from speed_agents.policies.network import Network
from speed_agents.policies.spelling import Spelling, shipped
from speed_agents.policy import Player, split_spelling
from speed_env.errors import InputError
from speed_env.reflexes import Reflexes
from speed_env.user_text import printable
from speed_play.storage.opponents import Opponent

MAX_WEIGHT_BYTES = 16 * 2**20
"""Of one network, which then chooses within a frame."""
_STRATEGIES = {
    strategies.ANY_CARD: "any_card",
    strategies.HALF_AND_HALF: "half_and_half",
    strategies.KEEP_GOING: "keep_going",
    strategies.EXPERT: "expert",
    strategies.EXPERT_AHEAD: "expert",  # They differ only under `play_ahead`.
}
_NEEDS_PYTHON = "it runs only scripted bots, experts, champions and .npz policies"


def why_not_in_a_page(player: Player) -> str:
    """Empty if the page can run it."""
    policy = player.policy
    if isinstance(policy, Network):
        size = policy.weight_bytes
        if size > MAX_WEIGHT_BYTES:
            return f"its weights take {size:,} bytes, and a page's limit is {MAX_WEIGHT_BYTES:,}"
    elif policy.strategy is None:
        return _NEEDS_PYTHON
    if player.reflexes.lag_ms:
        name = printable(split_spelling(player.name)[0])
        return (
            f"it sees the table {player.reflexes.lag_ms:,} ms late, and a page has no lag; "
            f"give it other reflexes, as in {name}@hard"
        )
    return ""


def load_for_a_page(spelling: str) -> Opponent:
    """A user's code is refused before any of it runs."""

    def refuse(why: str) -> NoReturn:
        raise InputError(f"a page cannot play {printable(spelling)}: {why}. `speed serve` takes it as it is")

    if (parsed := Spelling.parse(spelling)).suffix == ".onnx" and parsed.existing_file():
        refuse(_NEEDS_PYTHON)
    player = load_spelling(spelling, lambda _: refuse(_NEEDS_PYTHON))
    if why := why_not_in_a_page(player):
        refuse(why)
    return Opponent.of(player)


class Cast:
    """The players of one page. Records and challenges go by their ids, which hold no path."""

    def __init__(self) -> None:
        self.policies: dict[str, dict[str, Any]] = {}
        self.players: dict[str, dict[str, Any]] = {}

    def add(self, player: Player, label: str, own_id: str = "") -> str:
        """Gives its id. `own_id` is for a character, such as a rung, that borrows a shipped policy."""
        name, policy = split_spelling(player.name)[0], player.policy
        is_as_shipped = name in shipped() and _own_reflexes(name) == player.reflexes
        if name not in shipped():  # A policy that is trained further gets records of its own.
            name = f"policy-{policy.fingerprint[:12] if isinstance(policy, Network) else policy.strategy}"
            if any(each["policy"] == name and each["label"] != label for each in self.players.values()):
                name += f"-{len(self.policies)}"  # A copy under another name.
        if name not in self.policies:
            self.policies[name] = _policy(player)
        player_id = own_id or (name if is_as_shipped else f"{name}@{player.reflexes}")
        self.players[player_id] = {
            "label": label,
            "policy": name,
            "reflexes": asdict(player.reflexes),
            "spelling": str(player.reflexes),
            "isCharacter": bool(own_id),
        }
        return player_id


@functools.cache
def _own_reflexes(name: str) -> Reflexes:
    return load(name).reflexes


def _policy(player: Player) -> dict[str, Any]:
    if not isinstance(network := player.policy, Network):
        assert player.policy.strategy is not None
        return {"strategy": _STRATEGIES[player.policy.strategy]}
    return {
        "encoding": network.encoding.name,
        "parts": sorted(network.encoding.parts, key=lambda name: network.encoding.parts[name].start),
        "activation": network.activation,
        "masked": network.masked,
        "layers": [
            [base64.b64encode(part.astype("<f4").tobytes()).decode() for part in layer]
            for layer in network.layers
        ],
    }
