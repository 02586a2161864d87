from msgspec import Struct


class FetchSettings(Struct, frozen=True, forbid_unknown_fields=True):
    allow_private_networks: bool = False
    proxy: str | None = None
    connect_seconds: float = 10
    total_seconds: float = 30
