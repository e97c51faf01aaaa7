"""Writes reference.md from the signatures and docstrings: python -m docs.reference"""

import importlib
import inspect
from pathlib import Path

PAGE = Path(__file__).with_suffix(".md")
MODULES = ("speed_env", "speed_env.wrappers", "speed_agents", "speed_train", "speed_play")
RECEIVED = ("Evaluation", "Player", "Replay", "Run")
"""Users read these, and never make one."""
DESCRIBED_ELSEWHERE = {"View": "bots.md#the-view"}
OPENING = """# Python reference

These are the public names, with the first lines of their docstrings. `help(name)` has the rest.
`python -m docs.reference` writes this page.
"""


def heading(name: str, value: object) -> str:
    if name in DESCRIBED_ELSEWHERE:
        return f"[`{name}`]({DESCRIBED_ELSEWHERE[name]})"
    if inspect.isclass(value) and issubclass(value, Exception):
        return f"`{name}`"
    signature = inspect.signature(value)
    if name in RECEIVED:
        return f"`{name}`, with " + ", ".join(f"`{field}`" for field in signature.parameters)
    bare = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    return f"`{name}{inspect.Signature(bare)}`".replace("'", '"')


def page() -> str:
    text, listed = OPENING, {}
    for module in map(importlib.import_module, MODULES):
        text += f"\n## `{module.__name__}`\n\n"
        for name in module.__all__:
            value = getattr(module, name)
            if value in listed:
                text += f"- `{name}`, as in `{listed[value]}`.\n"
            else:
                listed[value] = module.__name__
                summary = " ".join(value.__doc__.partition("\n\n")[0].split())
                text += f"- {heading(name, value)}<br>{summary}\n"
    return text


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
