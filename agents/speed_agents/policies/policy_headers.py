"""What policy files and models say about themselves. Importing this loads pydantic."""

from typing import Annotated

from pydantic import PlainValidator

from speed_env.encodings import Encoding, encoding_named
from speed_env.stored import StoredReflexes
from speed_env.support.schemas import Schema


class PolicyHeader(Schema):
    encoding: Annotated[Encoding, PlainValidator(encoding_named)]
    reflexes: StoredReflexes
    masked: bool


class NetworkHeader(PolicyHeader):
    activation: str


class TrainingNote(Schema):
    start_time: int
    reflexes: StoredReflexes | None
    normaliser_count: float
    other_wrapper: str | None
