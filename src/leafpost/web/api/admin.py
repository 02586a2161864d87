from typing import Annotated

from litestar import delete, get, patch, post
from litestar.params import FromQuery, JSONBody, QueryParameter
from msgspec import UNSET, UnsetType

from leafpost.features.admin.directory import Group, ListedUser, UserPage
from leafpost.features.admin.health import InstanceHealth
from leafpost.features.catalogue import Features
from leafpost.web.api.admins import FOR_ADMINS
from leafpost.web.api.envelopes import Data
from leafpost.web.dialect import Routes
from leafpost.web.request import Body, PathId, Request, given

_USER = "/api/admin/users/{user_id:int}"


class NewUser(Body):
    username: str
    password: str
    email: str | None = None
    is_admin: bool = False


class StandingChange(Body):
    is_admin: bool | UnsetType = UNSET
    is_banned: bool | UnsetType = UNSET


def admin_routes(features: Features) -> Routes:
    users, directory = features.users, features.directory

    @get("/api/admin/users", **FOR_ADMINS)
    async def list_users(
        q: FromQuery[str] = "",
        only: FromQuery[Group | None] = None,
        after: FromQuery[str] = "",
        limit: Annotated[int, QueryParameter(ge=1, le=100)] = 25,
    ) -> Data[UserPage]:
        """By name. `q` is any part of a name or an address, and `after` is a page's `next_after`."""
        return Data(await directory.page(q, only, after, limit))

    @post("/api/admin/users", **FOR_ADMINS)
    async def add_user(data: JSONBody[NewUser]) -> Data[ListedUser]:
        account = await users.add(data.username, data.password, email=data.email, is_admin=data.is_admin)
        return Data(await directory.one(account.id))

    @patch(_USER, **FOR_ADMINS)
    async def change_user(
        request: Request, user_id: PathId, data: JSONBody[StandingChange]
    ) -> Data[ListedUser]:
        await users.set_standing(
            user_id, is_admin=given(data.is_admin), is_banned=given(data.is_banned), by=request.user_id
        )
        return Data(await directory.one(user_id))

    @delete(_USER, status_code=202, **FOR_ADMINS)
    async def delete_user(request: Request, user_id: PathId) -> None:
        """The account is locked out at once, and listed as `deleting` until all its data is gone."""
        await features.erasure.begin(user_id, by=request.user_id)

    @get("/api/admin/health", **FOR_ADMINS)
    async def get_health() -> Data[InstanceHealth]:
        return Data(await features.checkup.health())

    return [list_users, add_user, change_user, delete_user, get_health]
