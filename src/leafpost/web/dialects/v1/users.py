from litestar import get, post

from leafpost.domain.errors import InvalidError
from leafpost.features.accounts.users import Account, UsernameTakenError, clean_email
from leafpost.features.catalogue import Features
from leafpost.web.dialect import Routes
from leafpost.web.dialects.v1.bodies import read_body
from leafpost.web.dialects.v1.checks import HIDDEN, Shape, password_is_long_enough, require, reworded
from leafpost.web.request import Body, Request

CONFIG, USERS = "/v1/config", "/v1/users"


class NewUser(Body):
    username: str | None = None
    email: str | None = None
    password: str | None = None


def user_routes(features: Features) -> Routes:
    users, sign_up = features.users, features.sign_up

    @get(CONFIG, **HIDDEN)
    async def get_config() -> Shape:
        return {"config": {"registration_enabled": sign_up.is_registration_open}}

    @post(USERS, **HIDDEN)
    async def create_user(request: Request) -> Shape:
        await sign_up.admit(request.visit.device)
        new = await read_body(request, NewUser)
        username, email, password = new.username or "", new.email or "", new.password or ""
        require(
            ("password", password, "must be provided"),
            password_is_long_enough(password),
            ("password", len(password.encode()) <= 72, "must not be more than 72 bytes long"),
        )
        require(
            ("username", username, "must be provided"),
            ("username", len(username.encode()) <= 500, "must not be more than 500 bytes long"),
            ("email", email, "must be provided"),
            ("email", _is_email(email), "must be a valid email address"),
        )
        # Here an address signs in, which it can do only while it is one account's.
        require(("email", not await users.has_email(email), "a user with this email address already exists"))
        with reworded("username", {UsernameTakenError: "a user with this username already exists"}):
            return _user(await users.add(username, password, email=email))

    @get(f"{USERS}/me", **HIDDEN)
    async def get_own_user(request: Request) -> Shape:
        return _user(await users.get(request.user_id))

    return [get_config, create_user, get_own_user]


def _is_email(typed: str) -> bool:
    try:
        return clean_email(typed) is not None
    except InvalidError:
        return False


def _user(account: Account) -> Shape:
    return {
        "user": {
            "id": account.public_id,
            "username": account.username,
            "email": account.email or "",
            "created_at": account.created_at,
        }
    }
