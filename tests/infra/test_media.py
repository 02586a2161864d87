import pytest
from sqlalchemy import insert

from leafpost.domain.clock import DAY
from leafpost.infra.media import File, load_file, remove_unused_files, store_file
from leafpost.schema.feeds import feeds

pytestmark = pytest.mark.anyio


async def test_a_file_is_stored_once_under_its_content(db):
    file = File("image/png", bytes(range(256)) * 1_000)

    first, second = await db.write(store_file, file, 0), await db.write(store_file, file, 1)
    other = await db.write(store_file, File("image/png", b"other"), 0)

    assert first == second != other
    assert (await db.read(load_file, first), await db.read(load_file, "unknown")) == (file, None)


async def test_only_files_unused_for_a_day_are_removed(db):
    def store(name, at):
        return db.write(store_file, File("image/png", name.encode()), at)

    hashes = {name: await store(name, 0) for name in ("in use", "stored again", *map(str, range(25)))}
    await store("stored again", 2 * DAY)
    feed = insert(feeds).values(address_key="", url="", host="", created_at=0, icon_hash=hashes["in use"])
    await db.write(lambda connection: connection.run(feed))

    await remove_unused_files(db, 2 * DAY)

    assert [name for name, digest in hashes.items() if await db.read(load_file, digest)] == [
        "in use",
        "stored again",
    ]
