from email.utils import parseaddr
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

_USUAL_PORTS = {"starttls": 587, "tls": 465, "none": 25}


class SmtpAccount(Struct, frozen=True, forbid_unknown_fields=True):
    host: Annotated[str, Meta(pattern=r"^[\w.:-]+$", description="a host name, with no scheme")]
    port: Annotated[int, Meta(ge=1, le=65535, description="a number from 1 to 65535")] = 0
    security: Literal["starttls", "tls", "none"] = "starttls"
    user: str = ""
    password: str = ""
    sender: str = field(default="", name="from")

    def __repr__(self) -> str:
        return f"SmtpAccount({self.host}:{self.dialled_port})"

    @property
    def dialled_port(self) -> int:
        return self.port or _USUAL_PORTS[self.security]

    @property
    def from_header(self) -> str:
        return self.sender or self.user

    @property
    def from_address(self) -> str:
        return parseaddr(self.from_header)[1]
