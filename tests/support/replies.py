"""Ways in which a publisher answers, for `site[path] = ...`."""

import threading

from tests.support.site import Reply


def redirect(status, location):
    return Reply(status=status, headers={"Location": location})


def validated(body, etag='"1"'):
    """Answers 304 to a reader that has this version."""
    return lambda seen: (
        Reply(status=304)
        if seen.headers.get("if-none-match") == etag
        else Reply(body, headers={"ETag": etag})
    )


def guarded(body, name, value):
    """Answers 401 to a reader that does not send this header."""
    return lambda seen: body if seen.headers.get(name) == value else Reply(status=401)


class Stalled:
    """Keeps its answer back until the end of the `with` block."""

    def __init__(self, reply):
        self._reply = reply
        self._asked, self._released = threading.Event(), threading.Event()

    def __call__(self, _):
        self._asked.set()
        self._released.wait(60)
        return self._reply

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._released.set()

    def wait_until_asked(self):
        assert self._asked.wait(30)
