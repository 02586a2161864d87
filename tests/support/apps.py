"""One user's apps, each signed in to its own API."""

import hashlib
from functools import cached_property

from tests.support.client import PASSWORD

STATE = "user/-/state/com.google/"


class Apps:
    def __init__(self, server, client):
        self._server = server
        self.web = client
        self.username = client.user["username"]

    def new_key(self, kind="app-password", name="Phone"):
        return self.web.data("/api/keys", "POST", {"kind": kind, "name": name})

    def _client(self, path, **headers):
        client = self._server.stranger(headers=headers)
        client.base_url = self._server.origin + path
        return client

    @cached_property
    def reader(self):
        """Its paths are those under /reader/api/0/."""
        answer = self._client("").post(
            "/accounts/ClientLogin", data={"Email": self.username, "Passwd": PASSWORD}
        )
        token = dict(line.split("=") for line in answer.text.split())["Auth"]
        return self._client("/reader/api/0", Authorization=f"GoogleLogin auth={token}")

    @cached_property
    def fever_key(self):
        return hashlib.md5(f"{self.username}:{self.new_key()['secret']}".encode()).hexdigest()

    @cached_property
    def _fever(self):
        return self._client("")

    def fever(self, flags="", **form):
        answer = self._fever.post(f"/fever/?api&{flags}", data={"api_key": self.fever_key, **form})
        assert answer.status_code == 200
        return answer.json()

    @cached_property
    def wallabag(self):
        """Its paths are those under /wallabag/api/."""
        grant = {
            "grant_type": "password",
            "client_id": "a",
            "client_secret": "b",
            "username": self.username,
            "password": PASSWORD,
        }
        token = self._client("").post("/wallabag/oauth/v2/token", json=grant).json()["access_token"]
        return self._client("/wallabag/api", Authorization=f"Bearer {token}")

    @cached_property
    def v1(self):
        return self._client("/v1", Authorization=f"Bearer {self.new_key('api-token')['secret']}")
