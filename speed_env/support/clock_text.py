"""A game's time as every screen and report gives it."""


def clock_text(ms: float) -> str:
    """Minutes, seconds and tenths, as in 1:07.3."""
    minutes, tenths = divmod(int(ms) // 100, 600)
    return f"{minutes}:{tenths // 10:02}.{tenths % 10}"


def seconds_text(ms: float | None) -> str:
    """A player's time for a card, to the hundredth, as in 0.25 s or 1.5 s."""
    return "–" if ms is None else f"{round(ms / 10) / 100:,g} s"
