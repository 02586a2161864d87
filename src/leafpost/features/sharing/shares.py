"""The owner's side: publishing a label, renewing its address, and taking it down."""

from collections import Counter, defaultdict
from contextlib import suppress
from uuid import uuid4

from msgspec import Struct
from sqlalchemy import bindparam, delete, select, update

from leafpost.domain.clock import Clock
from leafpost.domain.errors import NotFoundError
from leafpost.domain.protocols import Packer, Publisher
from leafpost.features.accounts.tokens import hashed, new_secret
from leafpost.features.library.announcing import announce_labels
from leafpost.features.library.labelling import SHARE_STATUS
from leafpost.features.library.labels import ShareStatus
from leafpost.features.library.privacy import privacy_of
from leafpost.features.library.selection import check_label
from leafpost.features.library.values import LabelNotFoundError
from leafpost.infra.crypto import SealedValueError
from leafpost.infra.db import Connection, Database, Row, among, bound, lock_users, upsert
from leafpost.schema.library import labels, link_labels
from leafpost.schema.sharing import shares

_COUNTED_AT_ONCE = 1_000
_OPTIONS = ("shows_highlights", "shows_notes")

_THIS = shares.c.label_id == bindparam("of_label")
_LABELS = (
    select(*labels.c["id", "name"], SHARE_STATUS, *shares.c["sealed_token", *_OPTIONS])
    .outerjoin_from(labels, shares)
    .where(labels.c.user_id == bindparam("user_id"))
)
_ONE = _LABELS.where(labels.c.id == bindparam("label_id"))
SHARED_LABELS = _LABELS.where(shares.c.label_id.is_not(None)).order_by(labels.c.position, labels.c.id)
_LINKS = select(*link_labels.c["label_id", "link_id"]).where(among(link_labels.c.label_id, "label_ids"))
_CREATE = upsert(
    lambda insert: (
        insert(shares)
        .values(is_paused=True, **bound("label_id", "public_id", "created_at", *_OPTIONS))
        .on_conflict_do_nothing()
    )
)
_PUBLISH = (
    update(shares).where(_THIS).values(is_paused=False, **bound(*_OPTIONS)).returning(shares.c.token_hash)
)
_SET_TOKEN = update(shares).where(_THIS).values(bound("token_hash", "sealed_token"))
_DELETE = delete(shares).where(_THIS)


class Withheld(Struct):
    """How many of a label's articles are left out, by reason."""

    mail: int = 0
    credentials: int = 0
    secret_feed: int = 0
    secret_link: int = 0
    local_link: int = 0


class Share(Struct):
    label_id: int
    label: str
    status: ShareStatus
    shows_highlights: bool
    shows_notes: bool
    shown: int
    without_text: int
    """Those of the shown articles that give only their title and link."""
    withheld: Withheld
    url: str | None
    feed_url: str | None


class ShareNotFoundError(NotFoundError):
    code = "SHARE_NOT_FOUND"
    message = "This label is not published."


class Addresses(Struct):
    """The token is in the query, which the log leaves out."""

    origin: str
    token: str

    PAGE = "/shared"
    FEED = "/shared/feed"

    @property
    def page(self) -> str:
        return f"{self.origin}{self.PAGE}?token={self.token}"

    @property
    def feed(self) -> str:
        return f"{self.origin}{self.FEED}?token={self.token}"


class Shares:
    """`origin` is this server's address, as the owner reaches it."""

    def __init__(self, db: Database, packer: Packer, publisher: Publisher, clock: Clock) -> None:
        self._db = db
        self._packer = packer
        self._publisher = publisher
        self._clock = clock

    async def of_user(self, user_id: int, origin: str) -> list[Share]:
        return await self._db.scan(
            lambda connection: self._shares(
                connection, connection.all(SHARED_LABELS, user_id=user_id), origin
            )
        )

    async def get(self, user_id: int, label_id: int, origin: str) -> Share:
        """For a private label too: it says what publishing would show."""

        def load(connection: Connection) -> Share:
            row = connection.first(_ONE, user_id=user_id, label_id=label_id)
            if row is None:
                raise LabelNotFoundError
            return self._shares(connection, [row], origin)[0]

        return await self._db.scan(load)

    async def publish(
        self, user_id: int, label_id: int, *, shows_highlights: bool, shows_notes: bool
    ) -> None:
        """A label that has an address keeps it."""
        options = {"shows_highlights": shows_highlights, "shows_notes": shows_notes}

        def publish(connection: Connection) -> None:
            self._begin(connection, user_id, label_id)
            create_paused(connection, label_id, self._clock(), **options)
            if connection.scalar(_PUBLISH, of_label=label_id, **options) is None:
                self._set_token(connection, label_id)
            announce_labels(connection, self._publisher, user_id, [label_id])

        await self._db.write(publish)

    async def renew(self, user_id: int, label_id: int) -> None:
        def renew(connection: Connection) -> None:
            self._begin(connection, user_id, label_id)
            if not self._set_token(connection, label_id):
                raise ShareNotFoundError
            announce_labels(connection, self._publisher, user_id, [label_id])

        await self._db.write(renew)

    async def revoke(self, user_id: int, label_id: int) -> None:
        def revoke(connection: Connection) -> None:
            self._begin(connection, user_id, label_id)
            connection.run(_DELETE, of_label=label_id)
            announce_labels(connection, self._publisher, user_id, [label_id])

        await self._db.write(revoke)

    def _begin(self, connection: Connection, user_id: int, label_id: int) -> None:
        lock_users(connection, (user_id,))
        check_label(connection, user_id, label_id)

    def _set_token(self, connection: Connection, label_id: int) -> int:
        token = new_secret()
        sealed = self._packer.pack(connection, shares.c.sealed_token, label_id, token.encode())
        return connection.run(_SET_TOKEN, of_label=label_id, token_hash=hashed(token), sealed_token=sealed)

    def _shares(self, connection: Connection, rows: list[Row], origin: str) -> list[Share]:
        labelled = connection.all(_LINKS, label_ids=[row.id for row in rows])
        reasons: defaultdict[int, Counter[str]] = defaultdict(Counter)
        for start in range(0, len(labelled), _COUNTED_AT_ONCE):
            some = labelled[start : start + _COUNTED_AT_ONCE]
            privacy = privacy_of(connection, [link_id for _, link_id in some])
            for label_id, link_id in some:
                reasons[label_id][privacy.get(link_id) or "public"] += 1
        return [self._share(row, reasons[row.id], origin) for row in rows]

    def _share(self, row: Row, reasons: Counter[str], origin: str) -> Share:
        public, without_text = reasons.pop("public", 0), reasons.pop("own_copy", 0)
        addresses = None
        if row.sealed_token:
            # If the keyset was lost, the owner must still be able to renew or revoke.
            with suppress(SealedValueError):
                addresses = Addresses(
                    origin, self._packer.unpack(shares.c.sealed_token, row.id, row.sealed_token).decode()
                )
        return Share(
            row.id,
            row.name,
            row.share_status,
            bool(row.shows_highlights),
            bool(row.shows_notes),
            public + without_text,
            without_text,
            Withheld(**reasons),
            addresses.page if addresses else None,
            addresses.feed if addresses else None,
        )


def create_paused(
    connection: Connection, label_id: int, now: int, *, shows_highlights: bool, shows_notes: bool
) -> None:
    """A share that the label has already stays as it is."""
    options = {"shows_highlights": shows_highlights, "shows_notes": shows_notes}
    connection.run(_CREATE, label_id=label_id, public_id=str(uuid4()), created_at=now, **options)
