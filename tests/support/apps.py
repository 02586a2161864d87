"""One user's apps, each signed in to its own API."""

import hashlib
from functools import cached_property

from tests.support.client import PASSWORD

STATE = "user/-/state/com.google/"
LABEL = "user/-/label/"


def reader_token_of(web, password=PASSWORD, mount=""):
    answer = web.post(
        f"{mount}/accounts/ClientLogin", data={"Email": web.user["username"], "Passwd": password}
    )
    return dict(line.split("=") for line in answer.text.split())["Auth"]


def fever_key_of(web, password=None):
    """Of a new app password, unless one is given."""
    password = password or web.data("/api/keys", "POST", {"kind": "app-password", "name": "Phone"})["secret"]
    return hashlib.md5(f"{web.user['username']}:{password}".encode()).hexdigest()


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
        return self.reader_at("")

    def reader_at(self, mount, password=PASSWORD):
        token = reader_token_of(self.web, password, mount)
        return self._client(f"{mount}/reader/api/0", Authorization=f"GoogleLogin auth={token}")

    def ids(self, **params):
        """One page of Google Reader's ids."""
        answer = self.reader.get("/stream/items/ids", params={"n": 1_000, **params})
        return [int(ref["id"]) for ref in answer.raise_for_status().json()["itemRefs"]]

    def titles(self, **params):
        answer = self.reader.get("/stream/contents", params=params)
        return [item["title"] for item in answer.raise_for_status().json()["items"]]

    def write(self, route, **form):
        answer = self.reader.post(f"/{route}", data=form)
        assert (answer.status_code, answer.text) == (200, "OK")

    @cached_property
    def fever_key(self):
        return fever_key_of(self.web)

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
