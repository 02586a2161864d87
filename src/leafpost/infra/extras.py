"""Libraries that only some settings need."""

from importlib.util import find_spec

from leafpost.domain.errors import SetupError


def require_extra(setting: str, extra: str, module: str) -> None:
    """Stop the start if the extra's module is missing. Does not import it."""
    if not find_spec(module):
        raise SetupError(
            f"{setting} needs the {extra} extra. "
            f'Install it from Leafpost\'s source folder with: pip install ".[{extra}]"'
        )
