"""What each module may hold."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Theme = Literal["system", "light", "dark"]
PageSize = Literal[10, 25, 50, 100]
ViewKey = Annotated[str, Meta(pattern=r"^[a-z0-9:_-]{1,64}$")]
MAX_VIEWS = 10_000


class Appearance(Struct, forbid_unknown_fields=True):
    theme: Theme = "system"
    language: Literal["auto", "en", "fr"] = "auto"
    typeface: Literal["serif", "sans", "mono"] = "serif"
    text_size: Annotated[int, Meta(ge=14, le=28)] = 18
    line_width: Literal["narrow", "normal", "wide"] = "normal"
    density: Literal["comfortable", "compact"] = "comfortable"
    show_thumbnails: bool = True
    articles_per_page: PageSize = 25


class ViewPreferences(Struct, forbid_unknown_fields=True, omit_defaults=True):
    order: Literal["newest", "oldest", "quiet"] | None = None
    unread_only: bool | None = None
    mark_on_scroll: bool | None = None
    collapsed: bool | None = None


class Views(Struct, forbid_unknown_fields=True):
    views: Annotated[dict[ViewKey, ViewPreferences], Meta(max_length=MAX_VIEWS)] = {}


CONFIGS: dict[str, type[Struct]] = {"appearance": Appearance, "views": Views}
