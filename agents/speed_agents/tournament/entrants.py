"""From the names and folders on a command line to a tournament's players. No user's code runs here."""

import dataclasses
import hashlib
import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from speed_agents.hosting import bundle
from speed_agents.hosting.policy import HostedPolicy
from speed_agents.players import POLICY_SUFFIXES, load_source, shipped
from speed_agents.policies.bot_file import BotFile
from speed_agents.policies.network import Network
from speed_agents.policies.onnx_file import OnnxPolicy
from speed_agents.policies.spelling import Spelling
from speed_agents.policy import Policy
from speed_env.errors import InputError
from speed_env.reflexes import Reflexes

MAX_PLAYERS = 256
MAX_FILES_SEARCHED = 20_000
_LOOKS_LIKE_A_BOT = re.compile(
    rb"^\s*(class\s+\w+\s*\([^)]{0,200}Bot\b|def\s+choose\s*\(\s*self)", re.MULTILINE
)


@dataclass(frozen=True)
class Entrant:
    name: str
    source: str
    """A spelling without reflexes that finds it again from any folder."""
    reflexes: Reflexes
    fingerprint: str
    """Of its code or weights; empty for a scripted bot."""
    policy: Policy

    @property
    def bot_file(self) -> BotFile | None:
        return self.policy.file if isinstance(self.policy, HostedPolicy) else None

    def at(self, reflexes: Reflexes) -> "Entrant":
        return dataclasses.replace(self, reflexes=reflexes)


def enter(spellings: Sequence[str], reflexes: Reflexes | None = None) -> tuple[list[Entrant], list[str]]:
    """The players, and notes on what was passed over. `reflexes` takes the place of everyone's own."""
    entrants: list[Entrant] = []
    notes: list[str] = []
    for text in spellings:
        spelling, suffix = _parse(text)
        if reflexes is not None:
            if spelling.reflexes not in (None, reflexes):
                notes.append(f"--reflexes takes the place of the reflexes in {spelling.source}{suffix}")
            spelling, suffix = dataclasses.replace(spelling, reflexes=reflexes), ""
        if spelling.source not in shipped() and os.path.isdir(os.path.expanduser(spelling.source)):
            found = _enter_folder(Path(os.path.expanduser(spelling.source)), spelling.reflexes, notes)
        else:
            found = [enter_one(spelling)]
        entrants += [dataclasses.replace(entrant, name=entrant.name + suffix) for entrant in found]
        if len(entrants) > MAX_PLAYERS:
            raise InputError(f"a tournament takes at most {MAX_PLAYERS} players")
    return entrants, notes


def enter_one(spelling: Spelling) -> Entrant:
    class_part = f":{spelling.class_name}" if spelling.class_name else ""
    player, source, fingerprint = load_source(spelling, HostedPolicy), spelling.source, ""
    if source not in shipped():
        source = str(spelling.existing_file().resolve())
    if isinstance(player.policy, HostedPolicy):
        fingerprint = bundle.fingerprint(player.policy.file.path)
    elif isinstance(player.policy, Network):
        fingerprint = _weights_hash(player.policy)
    elif isinstance(player.policy, OnnxPolicy):
        fingerprint = player.policy.fingerprint
    reflexes = spelling.reflexes or player.reflexes
    return Entrant(spelling.source + class_part, source + class_part, reflexes, fingerprint, player.policy)


def _weights_hash(network: Network) -> str:
    hashed = hashlib.sha256(f"{network.encoding.name} {network.activation} {network.masked}".encode())
    for weight, bias in network.layers:
        hashed.update(weight.astype("<f4").tobytes() + bias.astype("<f4").tobytes())
    return hashed.hexdigest()


def _parse(text: str) -> tuple[Spelling, str]:
    """A spelling, and the `@reflexes` that its name should carry."""
    if text.strip() not in shipped() and os.path.isdir(os.path.expanduser(text)):  # such as ann@school.org
        return Spelling(text, None, None), ""
    spelling = Spelling.parse(text)
    if spelling.reflexes is None:
        return spelling, ""
    return spelling, "@" + spelling.lasting(text).rpartition("@")[2].strip()


def _enter_folder(folder: Path, reflexes: Reflexes | None, notes: list[str]) -> list[Entrant]:
    files = []
    for path in bundle.files_under(folder):
        files.append(path)
        if len(files) > MAX_FILES_SEARCHED:
            raise InputError(f"{folder} holds over {MAX_FILES_SEARCHED:,} files: name a folder of players")
    bots = [path for path in files if path.suffix.lower() == ".py" and _looks_like_a_bot(path)]
    if len(bots) > MAX_PLAYERS:
        raise InputError(f"{folder} holds {len(bots)} bots, and a tournament takes at most {MAX_PLAYERS}")
    bots_own = {needed for bot in bots for needed in bundle.needed_files(bot) if needed != bot}
    # In an author's own folder, a bot that another imports is its base class or the starter code.
    bots = [bot for bot in bots if bot.parent == folder or bot not in bots_own]
    policies = [path for path in files if path.suffix.lower() in POLICY_SUFFIXES and path not in bots_own]
    entrants, used = [], set()
    for path in sorted(bots + policies):
        try:
            entrants.append(enter_one(Spelling(str(path), None, reflexes)))
            used.add(path.relative_to(folder).parts[0])
        except InputError as error:
            notes.append(f"left out: {error}")
    if not entrants:
        raise InputError(f"{folder} holds no player: no .py file with a subclass of Bot, and no policy file")
    unused = {path.relative_to(folder).parts[0] for path in files if path not in bots_own} - used
    notes += [
        f"left out: no bot was found in {folder / name}"
        for name in sorted(unused)
        if (folder / name).is_dir() or name.lower().endswith((".py", ".zip", ".ipynb"))
    ]
    return entrants


def _looks_like_a_bot(path: Path) -> bool:
    """By its text, so that a file with a syntax error is entered, and the report says what is wrong."""
    try:
        with path.open("rb") as file:
            return any(_LOOKS_LIKE_A_BOT.match(line) for line in file.readlines(bundle.MAX_SOURCE_BYTES))
    except OSError:
        return False


def told_apart(entrants: list[Entrant]) -> list[Entrant]:
    seen: Counter[str] = Counter()
    named = []
    for entrant in entrants:
        seen[entrant.name] += 1
        count = seen[entrant.name]
        named.append(
            entrant if count == 1 else dataclasses.replace(entrant, name=f"{entrant.name} ({count})")
        )
    return named
