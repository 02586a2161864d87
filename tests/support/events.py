"""Reading /api/events."""

import json
from contextlib import contextmanager
from typing import NamedTuple


class Frame(NamedTuple):
    name: str
    data: dict
    id: int | None


class Events:
    def __init__(self, answer):
        self.answer = answer
        self._lines = answer.iter_lines()

    def __iter__(self):
        return self

    def __next__(self):
        fields = {}
        while (line := next(self._lines)) or "event" not in fields:
            name, _, value = line.partition(": ")
            fields[name] = value
        return Frame(
            fields["event"], json.loads(fields["data"]), int(fields["id"]) if "id" in fields else None
        )

    def until(self, name):
        """The frames up to and with the next one of this name."""
        frames = [next(self)]
        while frames[-1].name != name:
            frames.append(next(self))
        return frames


@contextmanager
def listening(client, **options):
    with client.stream("GET", "/api/events", **options) as answer:
        assert answer.status_code == 200
        yield Events(answer)
