"""The settings: from the environment, over an optional TOML file, over the defaults."""

import difflib
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import platformdirs
from msgspec import Meta, Struct

from leafpost.domain.clock import DAY, HOUR, MINUTE
from leafpost.domain.errors import SetupError

Switch = Annotated[bool, Meta(description="true or false")]
Count = Annotated[int, Meta(ge=0, le=2**31, description="a whole number, 0 or more")]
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
    keyset: Annotated[str, Meta(description="a Tink keyset in JSON")] = ""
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
    proxy_images_for_apps: Switch = False
    poll_min_interval: Duration = HOUR
    retention_days: Count = 0

    @property
    def data_folder(self) -> Path:
        return _home_expanded(self.data_dir) if self.data_dir else platformdirs.user_data_path("leafpost")


_FIELDS = {field.name: field.type for field in msgspec.structs.fields(Settings)}
_SWITCHES = {
    "true": True,
    "yes": True,
    "on": True,
    "1": True,
    "false": False,
    "no": False,
    "off": False,
    "0": False,
}
_UNITS = {"s": 1, "m": MINUTE, "h": HOUR, "d": DAY}
_VARIABLE = re.compile(r"\$\{(\w+)\}")


def load_settings(file: str | None = None, environment: Mapping[str, str] = os.environ) -> Settings:
    values = {}
    if file := file or environment.get("LEAFPOST_CONFIG"):
        for key, value in _read(Path(file)).items():
            name, place = key.lower(), f"{key} in {file}"
            if name not in _FIELDS:
                likely = difflib.get_close_matches(name, _FIELDS, n=1)
                raise SetupError(
                    f"{place} is not a setting." + (f" Did you mean {likely[0]}?" if likely else "")
                )
            if (value := _expanded(value, place, environment)) != "":
                values[name] = _checked(name, value, place)
        if "data_dir" in values:
            # From the file's own folder, so that a command finds the same database wherever it is run.
            values["data_dir"] = str(Path(file).absolute().parent / _home_expanded(values["data_dir"]))
    for name in _FIELDS:
        typed = environment.get(name.upper(), "").strip()
        # POSIX shells have an ENV of their own, which names a file.
        if typed and not (name == "env" and "/" in typed):
            values[name] = _checked(name, typed, name.upper())
    return Settings(**values)


def _home_expanded(path: str) -> Path:
    try:
        return Path(path).expanduser()
    except RuntimeError:
        raise SetupError(f"DATA_DIR ({path}) names an unknown user's home. Write the whole path.") from None


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise SetupError(f"The settings file {path} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise SetupError(f"The settings file {path} is not UTF-8. Save it again as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise SetupError(f"The settings file {path} is not valid TOML: {error}.") from error


def _expanded(value: Any, place: str, environment: Mapping[str, str]) -> Any:
    def look_up(variable: re.Match[str]) -> str:
        if variable[1] not in environment:
            raise SetupError(f"{place} uses ${{{variable[1]}}}, which is not set.")
        return environment[variable[1]]

    return _VARIABLE.sub(look_up, value).strip() if isinstance(value, str) else value


def _checked(name: str, value: Any, place: str) -> Any:
    kind, meta = _FIELDS[name].__origin__, _FIELDS[name].__metadata__[0]
    if isinstance(value, str) and kind is not str:
        value = value.lower()
        if kind is bool:
            value = _SWITCHES.get(value, value)
        elif meta.extra and re.fullmatch(r"(\d+\s*[smhd]\s*)+", value):
            value = sum(int(count) * _UNITS[unit] for count, unit in re.findall(r"(\d+)\s*([smhd])", value))
    try:
        return msgspec.convert(value, _FIELDS[name], strict=not isinstance(value, str))
    except msgspec.ValidationError:
        # Text settings can hold passwords, so only the others are quoted.
        given = "" if kind is str else f", not {value!r}"
        raise SetupError(f"{place} must be {meta.description}{given}.") from None
