"""What was released keeps its results, and its names."""

import importlib
import inspect
import json
import pickle

import gymnasium
import pytest
from gymnasium.envs.registration import load_env_creator

from speed_env import Reflexes, Rules
from tests import SAMPLES, digests

DIGESTS = json.loads((SAMPLES / "digests.json").read_text())
PUBLIC_NAMES = json.loads((SAMPLES / "public-names.json").read_text())


@pytest.mark.parametrize("path", DIGESTS)
def test_seeded_games_are_those_of_the_release(path):
    assert digests.digests([path]) == {path: DIGESTS[path]}


@pytest.mark.parametrize("place", PUBLIC_NAMES)
def test_a_public_name_is_where_it_was_and_takes_what_it_took(place):
    owner, _, name = place.partition(":")
    parts = name.split(".")
    if owner in gymnasium.registry:
        found = load_env_creator(getattr(gymnasium.spec(owner), parts.pop(0)))
    else:
        found = importlib.import_module(owner)
    for part in parts:
        found = getattr(found, part)
    positional, by_keyword = PUBLIC_NAMES[place] or ([], [])
    parameters = list(inspect.signature(found).parameters) if positional or by_keyword else []
    assert parameters[: len(positional)] == positional
    assert set(parameters) >= set(by_keyword)


@pytest.mark.parametrize("module", sorted({place.partition(":")[0] for place in PUBLIC_NAMES} - {"Speed-v0"}))
def test_every_public_name_is_pinned(module):
    assert {f"{module}:{name}" for name in importlib.import_module(module).__all__} <= PUBLIC_NAMES.keys()


def test_pickled_rules_and_reflexes_of_the_release_still_open():
    rules, reflexes = pickle.loads((SAMPLES / "rules-and-reflexes.pickle").read_bytes())
    assert (rules, reflexes) == (Rules.preset("quick", wrap=False), Reflexes.parse("hard"))
    assert str(Reflexes.parse(reflexes)) == "250ms,chain=150"
