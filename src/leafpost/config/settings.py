"""Every setting, with its default."""

from pathlib import Path
from typing import Annotated, Literal

import platformdirs
from msgspec import Meta, Struct

from leafpost.domain.clock import DAY, HOUR
from leafpost.domain.errors import SetupError
from leafpost.features.forms.settings import Form
from leafpost.infra.mail.account import SmtpAccount

Switch = Annotated[bool, Meta(description="true or false")]
Count = Annotated[int, Meta(ge=0, le=2**31, description="a whole number, 0 or more")]
OptionalPort = Annotated[int, Meta(ge=0, le=65535, description="a number from 1 to 65535, or 0 for none")]
Duration = Annotated[
    int,
    Meta(
        ge=1,
        le=2**31,
        description="a length of time, such as 90s, 15m, 12h or 30d",
        extra={"is_duration": True},
    ),
]
_ORIGIN = r"^https?://[^/\s?#]+/?$"


class Settings(Struct, frozen=True):
    """In the environment a name is upper case."""

    data_dir: Annotated[str, Meta(description="the path of a folder")] = ""
    database_url: Annotated[
        str,
        Meta(
            # libpq would take the rest of a password with @ or / for the host, and quote it in errors.
            pattern=r"^postgres(ql)?://([^@/]*@)?[^@?]*(\?.*)?$",
            description="like postgres://user:password@host/name (in a password, write @ as %40 and / as %2F)"
            ", or unset for SQLite",
        ),
    ] = ""
    nats_url: Annotated[str, Meta(description="like nats://user:password@host:4222")] = ""
    database_connections: Annotated[int, Meta(ge=4, le=200, description="a number from 4 to 200")] = 12
    keyset: Annotated[str, Meta(description="a Tink keyset in JSON")] = ""
    valkey_url: Annotated[
        str,
        Meta(
            pattern=r"^(valkey|redis)s?://([^@/?#]*@)?[^@/?#\s]+(/\d*)?(\?ssl_\w+=[^&]+(&ssl_\w+=[^&]+)*)?$",
            description="like valkey://:password@host:6379/0, or valkeys:// for TLS"
            " (in a password, write @ as %40, / as %2F, ? as %3F and # as %23)",
        ),
    ] = ""
    listen_host: Annotated[str, Meta(description="an address of this machine")] = "127.0.0.1"
    port: Annotated[int, Meta(ge=1, le=65535, description="a number from 1 to 65535")] = 4000
    base_url: Annotated[
        str, Meta(pattern=_ORIGIN, description="like https://reader.example.org, with no path")
    ] = ""
    env: Annotated[
        Literal["production", "staging", "development"],
        Meta(description="production, staging or development"),
    ] = "production"
    log_level: Annotated[
        Literal["debug", "info", "warning", "error"], Meta(description="debug, info, warning or error")
    ] = "info"

    metrics_token: Annotated[
        str, Meta(pattern=r"^[!-~]{16,}$", description="at least 16 characters, without spaces")
    ] = ""

    registration_enabled: Switch = False
    session_ttl: Duration = 30 * DAY
    trusted_proxy_count: Count = 0
    hsts_max_age: Count = 365 * DAY
    rate_limiter_enabled: Switch = True
    rate_limiter_rps: Annotated[float, Meta(gt=0, le=1e9, description="a number above 0")] = 200
    rate_limiter_burst: Annotated[int, Meta(ge=1, le=2**31, description="a whole number, 1 or more")] = 3_000

    fetch_allow_private_networks: Switch = False
    fetch_proxy: Annotated[str, Meta(pattern=_ORIGIN, description="like http://proxy.example.org:3128")] = ""
    fetch_browser_url: Annotated[
        str, Meta(pattern=r"^(http|ws)s?://[^/\s?#]+\S*$", description="like http://10.89.0.2:9222")
    ] = ""
    fetch_concurrency: Annotated[int, Meta(ge=1, le=200, description="a number from 1 to 200")] = 32
    parser_processes: Annotated[
        int, Meta(ge=0, le=64, description="a number from 1 to 64, or 0 to choose")
    ] = 0
    parser_idle_seconds: Annotated[float, Meta(ge=0, le=86_400, description="a number of seconds")] = 0.75
    proxy_images_for_apps: Switch = False
    poll_min_interval: Duration = HOUR
    retention_days: Count = 0
    backup_dir: Annotated[str, Meta(description="the path of a folder")] = ""
    backups_kept: Count = 7

    summary_url: Annotated[
        str, Meta(pattern=r"^https?://[^/\s?#]+\S*$", description="like http://127.0.0.1:11434/v1")
    ] = ""
    summary_model: Annotated[str, Meta(max_length=200, description="a model's name, such as llama3.2")] = ""
    summary_api_key: Annotated[str, Meta(pattern=r"^[!-~]+$", description="a key without spaces")] = ""
    summary_context_tokens: Annotated[
        int, Meta(ge=1024, le=1_000_000, description="a number from 1024 to 1000000")
    ] = 4096
    summary_concurrency: Annotated[int, Meta(ge=1, le=32, description="a number from 1 to 32")] = 1
    summary_timeout: Duration = 600

    newsletter_domain: Annotated[
        str,
        Meta(pattern=r"^([A-Za-z0-9-]+\.)*[A-Za-z0-9-]+\.?$", description="like news.example.org, in ASCII"),
    ] = ""
    newsletter_listen_host: Annotated[str, Meta(description="an address of this machine")] = "127.0.0.1"
    newsletter_smtp_port: OptionalPort = 0
    newsletter_lmtp_port: OptionalPort = 0
    newsletter_tls_cert: Annotated[str, Meta(description="the path of a PEM file")] = ""
    newsletter_tls_key: Annotated[str, Meta(description="the path of a PEM file")] = ""

    # These two come only from the file.
    smtp: SmtpAccount | None = None
    forms: tuple[Form, ...] = ()

    @property
    def data_folder(self) -> Path:
        if self.data_dir:
            return home_expanded("data_dir", self.data_dir)
        return platformdirs.user_data_path("leafpost")

    @property
    def backup_folder(self) -> Path:
        return (
            home_expanded("backup_dir", self.backup_dir) if self.backup_dir else self.data_folder / "backups"
        )


def home_expanded(setting: str, path: str) -> Path:
    try:
        return Path(path).expanduser()
    except RuntimeError:
        problem = f"{setting.upper()} ({path}) names an unknown user's home. Write the whole path."
        raise SetupError(problem) from None
