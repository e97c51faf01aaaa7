"""Which deal a date has."""

import hashlib

DAILY_SEED_TEXT = "speed daily {day}"


def daily_seed(day: str) -> int:
    """It must never change: people compare results across releases."""
    return int.from_bytes(hashlib.sha256(DAILY_SEED_TEXT.format(day=day).encode()).digest()[:6])
