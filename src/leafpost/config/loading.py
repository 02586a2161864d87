"""Reading the settings. A wrong one stops the start, with its name and what it must be."""

import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from leafpost.config.forms import Tables
from leafpost.config.settings import Settings, home_expanded
from leafpost.config.spelling import unknown_key
from leafpost.config.variables import expanded
from leafpost.domain.clock import DAY, HOUR, MINUTE
from leafpost.domain.errors import SetupError

_TABLES = ("smtp", "forms")
_FIELDS = {field.name: field.type for field in msgspec.structs.fields(Settings) if field.name not in _TABLES}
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


def load_settings(file: str | None = None, environment: Mapping[str, str] = os.environ) -> Settings:
    values, tables = {}, {}
    if file := file or environment.get("LEAFPOST_CONFIG"):
        for key, value in _read(Path(file)).items():
            name, place = key.lower(), f"{key} in {file}"
            if name in _TABLES:
                tables[name] = value
                continue
            if name not in _FIELDS:
                raise unknown_key(place, name, [*_FIELDS, *_TABLES])
            value = expanded(value, place, environment)
            if (value := value.strip() if isinstance(value, str) else value) != "":
                values[name] = _checked(name, value, place)
        for name in values.keys() & {"data_dir", "backup_dir"}:
            # From the file's own folder, so that a command finds the same database wherever it is run.
            values[name] = str(Path(file).absolute().parent / home_expanded(name, values[name]))
    for name in _FIELDS:
        typed = environment.get(name.upper(), "").strip()
        # POSIX shells have an ENV of their own, which names a file.
        if typed and not (name == "env" and "/" in typed):
            values[name] = _checked(name, typed, name.upper())
    reader = Tables(file or "", environment)
    smtp = reader.account(tables["smtp"], "smtp") if "smtp" in tables else None
    return Settings(
        **values, smtp=smtp, forms=reader.forms(tables.get("forms", []), smtp, "base_url" in values)
    )


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise SetupError(f"The settings file {path} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise SetupError(f"The settings file {path} is not UTF-8. Save it again as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise SetupError(f"The settings file {path} is not valid TOML: {error}.") from error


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
