"""The two ways to an account from a browser: the one-time set-up link, and open registration."""

from sqlalchemy import delete, insert, select

from leafpost.domain.clock import HOUR
from leafpost.domain.errors import ForbiddenError
from leafpost.features.accounts.sign_in import BrowserSession, SignIn, network_of
from leafpost.features.accounts.tokens import Device, User, hashed, new_secret
from leafpost.features.accounts.users import NewAccount, Users
from leafpost.infra.db import Connection, Database
from leafpost.infra.ratelimit import Rate, RateLimiter
from leafpost.schema.accounts import setup_links, users

_REGISTRATIONS = Rate(burst=10, per_second=10 / HOUR)
_ANY_USER = select(users.c.id).limit(1)


class SetupLinkInvalidError(ForbiddenError):
    code = "SETUP_LINK_INVALID"
    message = "This set-up link is wrong or has been used. Sign in, or use the link that the server printed."


class RegistrationClosedError(ForbiddenError):
    code = "REGISTRATION_CLOSED"
    message = "Registration is closed on this instance."


class SignUp:
    def __init__(
        self, db: Database, accounts: Users, sign_in: SignIn, limiter: RateLimiter, is_registration_open: bool
    ) -> None:
        self._db = db
        self._accounts = accounts
        self._sign_in = sign_in
        self._limiter = limiter
        self.is_registration_open = is_registration_open

    async def needs_setup(self) -> bool:
        return await self._db.read(lambda connection: connection.scalar(_ANY_USER)) is None

    async def new_setup_secret(self) -> str | None:
        """The secret of a set-up link, or None once there is an account."""
        if not await self.needs_setup():
            return None
        secret = new_secret()
        await self._db.write(
            lambda connection: connection.run(insert(setup_links).values(hash=hashed(secret)))
        )
        return secret

    async def set_up(self, secret: str, username: str, password: str, device: Device) -> BrowserSession:
        this_link = select(setup_links).where(setup_links.c.hash == hashed(secret))
        # Looked at first, so that a stranger costs no password hash.
        if not await self._db.read(lambda connection: connection.first(this_link)):
            raise SetupLinkInvalidError
        new = await self._accounts.prepare(username, password, None, is_admin=True)

        def claim(connection: Connection) -> BrowserSession:
            # All of them, so that two people with different links wait for one another.
            ended = connection.scalars(delete(setup_links).returning(setup_links.c.hash))
            if hashed(secret) not in ended or connection.scalar(_ANY_USER):
                raise SetupLinkInvalidError
            return self._create(connection, new, device)

        return await self._db.write(claim)

    async def admit(self, device: Device) -> None:
        """Raises unless this stranger may register now."""
        if not self.is_registration_open:
            raise RegistrationClosedError
        await self._limiter.take("registration", network_of(device.address), _REGISTRATIONS)

    async def register(
        self, username: str, password: str, email: str | None, device: Device
    ) -> BrowserSession:
        await self.admit(device)
        new = await self._accounts.prepare(username, password, email, is_admin=False)
        return await self._db.write(self._create, new, device)

    def _create(self, connection: Connection, new: NewAccount, device: Device) -> BrowserSession:
        account = self._accounts.insert(connection, new)
        user = User(account.id, account.username, account.email, account.is_admin)
        return self._sign_in.open_session(connection, user, device, remember=True)
