"""`${NAME}` in the settings file. It is replaced after parsing, so a value can hold any character."""

import re
from collections.abc import Mapping
from typing import Any

from leafpost.domain.errors import SetupError

VARIABLE = re.compile(r"\$\{(\w+)\}")


def expanded(value: Any, place: str, environment: Mapping[str, str]) -> Any:
    def look_up(variable: re.Match[str]) -> str:
        if variable[1] not in environment:
            raise SetupError(f"{place} uses ${{{variable[1]}}}, which is not set.")
        return environment[variable[1]]

    if isinstance(value, list):
        return [expanded(each, place, environment) for each in value]
    return VARIABLE.sub(look_up, value) if isinstance(value, str) else value
