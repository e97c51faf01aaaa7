"""A game's time as every screen and report gives it."""


def clock_text(ms: float) -> str:
    """Minutes, seconds and tenths, as in 1:07.3."""
    minutes, tenths = divmod(int(ms) // 100, 600)
    return f"{minutes}:{tenths // 10:02}.{tenths % 10}"
