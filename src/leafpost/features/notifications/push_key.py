"""The key by which push services know this instance. It is made when a browser first asks for it."""

from sqlalchemy import select

from leafpost.domain.protocols import Packer
from leafpost.features.notifications.channels import push
from leafpost.infra.crypto import SealedValueError
from leafpost.infra.db import Connection, Database
from leafpost.infra.signing_keys import forget_signing_key, sealed_signing_key
from leafpost.schema.notifications import destinations

_PURPOSE = "web-push"
_ANY_BROWSER = select(destinations.c.id).where(destinations.c.kind == "push").limit(1)


class PushKey:
    def __init__(self, db: Database, packer: Packer) -> None:
        self._db = db
        self._packer = packer

    async def seed(self) -> bytes:
        return await sealed_signing_key(self._db, self._packer, _PURPOSE)

    async def public(self) -> str:
        try:
            seed = await self.seed()
        except SealedValueError:  # The keyset was lost. A new key harms nobody once no browser uses the old.
            await self._db.write(_forget_if_unused)
            seed = await self.seed()
        return push.public_key(seed)


def _forget_if_unused(connection: Connection) -> None:
    if connection.scalar(_ANY_BROWSER) is None:
        forget_signing_key(connection, _PURPOSE)
