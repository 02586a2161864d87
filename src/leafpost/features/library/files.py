"""The images, the PDF and the attachments that are kept with a link."""

from collections.abc import Mapping

from sqlalchemy import bindparam, delete, select

from leafpost.formats.articles import key_of
from leafpost.formats.mail.addresses import MAIL_FILES
from leafpost.infra.db import Connection, among, bound, upsert
from leafpost.infra.media import File, load_file
from leafpost.schema.library import link_files

_OF_USER = select(link_files.c.url, link_files.c.file_hash).where(
    link_files.c.user_id == bindparam("user_id"), among(link_files.c.url_key, "keys")
)
_ATTACH = upsert(
    lambda insert: (
        insert(link_files)
        .values(bound("link_id", "url_key", "user_id", "url", "file_hash"))
        .on_conflict_do_update(index_elements=["link_id", "url_key"], set_=bound("file_hash"))
    )
)
_DETACH_OTHERS = delete(link_files).where(
    link_files.c.link_id == bindparam("link_id"),
    ~among(link_files.c.url_key, "keys"),
    # What came inside a message cannot be fetched again.
    ~link_files.c.url.like(MAIL_FILES + "%"),
)


def kept_hashes(connection: Connection, user_id: int, urls: list[str]) -> dict[str, str]:
    """The hash of each of these addresses that the user has a file for, with any of their links."""
    return dict(connection.all(_OF_USER, user_id=user_id, keys=_keys(urls)))


def kept_file(connection: Connection, user_id: int, url: str) -> File | None:
    digest = kept_hashes(connection, user_id, [url]).get(url)
    return load_file(connection, digest) if digest else None


def attach_files(connection: Connection, user_id: int, link_id: int, hashes: Mapping[str, str]) -> None:
    """`hashes` goes from an address to what `store_file` returned."""
    rows = [
        {
            "link_id": link_id,
            "url_key": key_of(url.encode()),
            "user_id": user_id,
            "url": url,
            "file_hash": digest,
        }
        for url, digest in hashes.items()
    ]
    connection.run_each(_ATTACH, rows)


def detach_files(connection: Connection, link_id: int, but_urls: list[str]) -> None:
    connection.run(_DETACH_OTHERS, link_id=link_id, keys=_keys(but_urls))


def _keys(urls: list[str]) -> list[int]:
    return [key_of(url.encode()) for url in urls]
