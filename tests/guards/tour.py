"""One account's way through every route, with the statements that each call runs."""

from tests.support.apps import Apps
from tests.support.routes import ROUTES
from tests.support.site import page

_BY_NAME = {str(route): route for route in ROUTES}


class Tour:
    """A call is named by its route, and then by what sets it apart: `GET /fever: items`."""

    def __init__(self, server, site, account, recorder):
        self.server, self.site, self.account = server, site, account
        self.web, self.apps = account.client, Apps(server, account.client)
        self.calls = {}
        self._recorder = recorder

    def api(self, name, status=None, **changes):
        """As the account would send it, but for the changes."""
        route = _BY_NAME[name.partition(": ")[0]]
        return self.record(name, lambda: self.account.send(route, **changes), status)

    def caller(self, client, **ids):
        """A function that sends a named call from the client, with these values in its path."""

        def call(name, status=None, at=None, **options):
            method, path = name.partition(": ")[0].split()
            url = self.server.origin + path.format(**ids | (at or {}))
            return self.record(name, lambda: client.request(method, url, **options), status)

        return call

    def record(self, name, send, status=None):
        assert name not in self.calls, f"Two calls are named {name}."
        with self._recorder.counting() as self.calls[name]:
            answer = send()
        assert answer.status_code == status if status else answer.is_success, (name, answer.text)
        return answer

    def remaining(self, is_wanted):
        """The names of the routes that have had no call yet."""
        called = {name.partition(": ")[0] for name in self.calls}
        return [name for name in _BY_NAME if name not in called and is_wanted(name)]

    def new_page(self, name):
        self.site[f"/{name}"] = page(f"{name} at {self.site.origin}")
        return self.site.url(f"/{name}")

    def new_feed(self, name):
        return self.site.publish(f"News of {name}", path=f"/{name}")
