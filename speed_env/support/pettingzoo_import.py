"""Imports PettingZoo and undoes what that does to the process's environment.

It sets `SDL_AUDIODRIVER=dsp` over the user's value, which silences the game on a modern Linux desktop.
"""

import importlib
import os

_before = {name: os.environ.get(name) for name in ("SDL_AUDIODRIVER", "PYGAME_HIDE_SUPPORT_PROMPT")}
register = importlib.import_module("pettingzoo").register
for _name, _value in _before.items():
    if _value is None:
        os.environ.pop(_name, None)
    else:
        os.environ[_name] = _value
