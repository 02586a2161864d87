"""What each module may hold."""

from typing import Annotated, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from msgspec import Meta, Struct

Theme = Literal["system", "light", "dark"]
Language = Literal["en", "fr"]
Hour = Annotated[int, Meta(ge=0, le=23)]
Weekday = Annotated[int, Meta(ge=0, le=6, description="Monday is 0")]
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


class Digest(Struct, forbid_unknown_fields=True):
    """Its frequency and address are in the profile."""

    hour: Hour = 7
    weekday: Weekday = 0
    time_zone: Annotated[str, Meta(pattern=r"^[A-Za-z][A-Za-z0-9/_+-]{0,63}$")] = "UTC"
    follows_device: bool = True
    """The web app keeps the time zone in step with the browser's."""
    language: Language = "en"
    """For when the appearance's language is "auto"."""

    def __post_init__(self) -> None:
        try:
            ZoneInfo(self.time_zone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(f"{self.time_zone} is no time zone. Name one such as Europe/Paris") from None


CONFIGS: dict[str, type[Struct]] = {"appearance": Appearance, "views": Views, "digest": Digest}
