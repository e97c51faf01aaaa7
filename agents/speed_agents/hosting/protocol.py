"""The answers that every hosted bot gives, each as one line."""

import json

from speed_env.view import THROWS

ANSWERS = [json.dumps(move, separators=(",", ":")).encode() + b"\n" for move in THROWS]
ACTION_OF_ANSWER = {answer: action for action, answer in enumerate(ANSWERS)}
NOT_STARTED = 127
"""The exit status for a program that could not be run, as in a shell."""
MAX_REASON_LENGTH, MAX_TRACEBACK_LENGTH = 500, 4_000


def line_of(message: object) -> bytes:
    return json.dumps(message).encode() + b"\n"
