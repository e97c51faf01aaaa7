"""Users' text, made safe to show."""


def printable(text: str) -> str:
    """A user's text with control characters spelled out, so that it cannot steer a terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
