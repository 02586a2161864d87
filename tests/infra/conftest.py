import pytest
from sqlalchemy import insert

from leafpost.infra.db.opening import open_database
from leafpost.schema.accounts import users


class TurnedClock:
    now = 1_709_283_600

    def __call__(self):
        return self.now


@pytest.fixture
def time():
    return TurnedClock()


@pytest.fixture
def target(database_url, tmp_path):
    return database_url or tmp_path / "leafpost.db"


@pytest.fixture
async def db(target):
    """A new database, with the users 1 and 2."""
    opened = open_database(target)
    for name in ("ann", "bob"):
        user = insert(users).values(
            public_id=name, username=name, folded_name=name, password_hash="", created_at=0
        )
        await opened.write(lambda connection, user=user: connection.run(user))
    yield opened
    await opened.close()
