from typing import Any

import msgspec

_encoder = msgspec.json.Encoder()


def to_json(value: Any) -> str:
    """For text columns."""
    return _encoder.encode(value).decode()
