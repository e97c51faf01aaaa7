"""Hypothesis strategies that damage a good file."""

import json

from hypothesis import strategies as st

_ODD = [None, True, -1, 0, 1, 2, 5, 10, 10.0, 0.5, 2**31, 2 * 10**9, 2**63, 2**64, 1e308, float("nan")]
_ODD += ["", "me", "hard", "forfeit", "drawn", "0ms", "\0", "\ud800", "9" * 600, [], {}, [[]], [0] * 52]
values = st.sampled_from(_ODD) | st.integers(0, 3_000).map(lambda ticks: 10 * ticks) | st.text(max_size=5)


@st.composite
def damaged_json(draw, text):
    """Valid JSON with a few values replaced, removed or doubled, at any depth."""
    content = json.loads(text)
    for _ in range(draw(st.integers(1, 3))):
        holder = content
        while True:
            key = draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
            if not (isinstance(holder[key], dict | list) and holder[key] and draw(st.integers(0, 9))):
                break
            holder = holder[key]
        change = draw(st.sampled_from(["replace", "replace", "replace", "remove", "double"]))
        if change == "remove":
            del holder[key]
        elif change == "double" and isinstance(holder, list):
            holder.insert(key, holder[key])
        else:
            holder[key] = json.loads(json.dumps(draw(values)))
    return json.dumps(content).encode()


@st.composite
def damaged_bytes(draw, path):
    """The file with a stretch of it cut out or overwritten."""
    data = path.read_bytes()
    start = draw(st.integers(0, len(data)))
    stop = start + draw(st.sampled_from([0, 1, 1, 7, len(data)]))
    digits = st.integers(0, 99).map(lambda number: str(number).encode())
    return data[:start] + draw(st.binary(max_size=3) | digits) + data[stop:]
