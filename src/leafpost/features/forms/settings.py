"""The forms of the settings file."""

from typing import Annotated

from msgspec import Meta, Struct

from leafpost.formats.forms import FormType
from leafpost.infra.mail.account import SmtpAccount

_ORIGIN = r"^(\*|[Hh][Tt][Tt][Pp][Ss]?://[^/\s?#*]+/?)$"


class Form(Struct, frozen=True, forbid_unknown_fields=True):
    # A newsletter's file is named after it.
    name: Annotated[
        str,
        Meta(pattern=r"^[^/\\\x00-\x1f\x7f-\x9f]{1,64}$", description="1 to 64 characters, with no slash"),
    ]
    type: FormType
    path: Annotated[
        str, Meta(pattern=r"^(/[A-Za-z0-9_~-][A-Za-z0-9._~-]*)+/?$", description="like /forms/contact")
    ]
    to: Annotated[str | tuple[str, ...], Meta(description="an e-mail address, or a list of them")]
    allowed_origins: Annotated[
        tuple[Annotated[str, Meta(pattern=_ORIGIN)], ...],
        Meta(description='a list like ["https://example.org"], with no paths'),
    ] = ()
    rate_limit_per_hour: Annotated[int, Meta(ge=1, le=2**63 - 1, description="a whole number, 1 or more")] = (
        10
    )
    honeypot_field: str = "website"
    redirect: Annotated[
        str, Meta(pattern=r"^(https?://[^/\s]\S*)?$", description="like https://example.org/thanks")
    ] = ""
    confirm: bool = False
    owner: str = ""
    smtp: SmtpAccount | None = None
    """Once the settings are loaded, the default account stands here if the form has none."""

    @property
    def recipients(self) -> list[str]:
        return [self.to] if isinstance(self.to, str) else list(self.to)

    @property
    def account(self) -> SmtpAccount:
        assert self.smtp
        return self.smtp
