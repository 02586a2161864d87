"""Profile, password and modules."""

from typing import Any

import msgspec
from litestar import get, patch, post, put
from litestar.params import FromPath, JSONBody
from msgspec import UNSET, Struct, UnsetType

from leafpost.domain.errors import InvalidError
from leafpost.features.accounts.tokens import User
from leafpost.features.accounts.users import DigestFrequency
from leafpost.features.catalogue import Features
from leafpost.features.modules.configs import PageSize, Theme, ViewPreferences
from leafpost.features.modules.modules import Module
from leafpost.web.api import cookies
from leafpost.web.api.auth import CsrfToken
from leafpost.web.api.envelopes import Data
from leafpost.web.dialect import Routes
from leafpost.web.request import Body, Request


class Settings(Struct):
    articles_per_page: PageSize
    theme: Theme
    recommendation_email_frequency: DigestFrequency


class SettingsChange(Body):
    articles_per_page: PageSize | UnsetType = UNSET
    theme: Theme | UnsetType = UNSET


class Profile(Struct):
    user: User
    recommendation_email_frequency: DigestFrequency


class ProfileChange(Body):
    email: str | None
    recommendation_email_frequency: DigestFrequency


class PasswordChange(Body):
    current_password: str
    new_password: str


class ModuleChange(Body):
    revision: int
    config: dict[str, Any] = {}  # noqa: RUF012
    is_enabled: bool | None = None


def settings_routes(features: Features) -> Routes:
    users, modules, views = features.users, features.modules, features.views

    async def settings_of(user_id: int, module: Module) -> Data[Settings]:
        appearance = module.config
        frequency = (await users.get(user_id)).digest_frequency
        return Data(Settings(appearance["articles_per_page"], appearance["theme"], frequency))

    @get("/api/settings")
    async def get_settings(request: Request) -> Data[Settings]:
        own = await views.of(request.visit.signed_in())
        return await settings_of(request.user_id, own.modules["appearance"])

    @patch("/api/settings")
    async def change_settings(request: Request, data: JSONBody[SettingsChange]) -> Data[Settings]:
        if not (changes := msgspec.to_builtins(data)):
            raise InvalidError(fields={"body": "Give articles_per_page, theme or both."})
        appearance = await modules.patch(request.user_id, "appearance", changes, revision=None)
        return await settings_of(request.user_id, appearance)

    @patch("/api/settings/profile")
    async def change_profile(request: Request, data: JSONBody[ProfileChange]) -> Data[Profile]:
        account = await users.set_profile(request.user_id, data.email, data.recommendation_email_frequency)
        await features.digest_scheduling.review(request.user_id)
        user = User(account.id, account.username, account.email, account.is_admin)
        return Data(Profile(user, account.digest_frequency))

    @post("/api/settings/password", status_code=200)
    async def change_password(request: Request, data: JSONBody[PasswordChange]) -> Data[CsrfToken]:
        """Signs out every other device."""
        visit = request.visit
        opened = await features.sign_in.change_password(
            visit.signed_in(), data.current_password, data.new_password, visit.device
        )
        if opened:
            cookies.start(visit, opened)
        return Data(CsrfToken(cookies.csrf_token(visit)))

    @get("/api/modules")
    async def list_modules(request: Request) -> Data[list[Module]]:
        return Data(list((await views.of(request.visit.signed_in())).modules.values()))

    @patch("/api/modules/{name:str}")
    async def change_module(
        request: Request, name: FromPath[str], data: JSONBody[ModuleChange]
    ) -> Data[Module]:
        """Changes the given keys of `config`. A stale `revision` is a 409."""
        return Data(await modules.patch(request.user_id, name, data.config, data.revision, data.is_enabled))

    @patch("/api/modules/views", include_in_schema=False)
    async def change_views(request: Request, data: JSONBody[ModuleChange]) -> Data[Module]:
        """The router tries no `{name}` where a longer path has the same word."""
        return Data(
            await modules.patch(request.user_id, "views", data.config, data.revision, data.is_enabled)
        )

    @put("/api/modules/views/{key:str}", status_code=202)
    async def set_view(
        request: Request, key: FromPath[str], data: JSONBody[ViewPreferences]
    ) -> Data[ViewPreferences]:
        """Replaces one view's preferences. They are written within a second."""
        modules.set_view(request.user_id, key, data)
        return Data(data)

    return [
        get_settings,
        change_settings,
        change_profile,
        change_password,
        list_modules,
        change_module,
        change_views,
        set_view,
    ]
