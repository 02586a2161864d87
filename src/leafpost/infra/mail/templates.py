"""A package's pairs of templates: NAME.txt, and NAME.html, in which every value is escaped."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jinja2 import Environment


class Templates:
    def __init__(self, package: str) -> None:
        self._package = package

    def render(self, name: str, **values: Any) -> tuple[str, str]:
        text, html = (
            self._environment.get_template(f"{name}.{kind}").render(values) for kind in ("txt", "html")
        )
        return text, html

    @cached_property
    def _environment(self) -> "Environment":
        from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

        return Environment(
            loader=PackageLoader(self._package),
            autoescape=select_autoescape(),
            undefined=StrictUndefined,
            trim_blocks=True,
            auto_reload=False,
        )
