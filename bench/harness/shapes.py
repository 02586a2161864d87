"""The libraries' sizes."""

from dataclasses import dataclass, replace

NEIGHBOURS_FEEDS = 20


@dataclass(frozen=True)
class Shape:
    """Rows act as the user `reader`. In every library there is also `neighbour`, who shares 20 feeds."""

    name: str
    feeds: int
    items: int
    """In each feed."""
    saved: int
    users: int = 2
    follows: int | None = None
    """How many of the feeds each user has, if not all."""

    @property
    def readers_feeds(self) -> int:
        return min(self.follows or self.feeds, self.feeds)

    @property
    def patience(self) -> float:
        """The seconds after which work on this library is taken to hang."""
        return 120 + (self.feeds * self.items + self.saved) / 200

    def scaled(self, share: float) -> "Shape":
        """Fewer feeds, saved pages and users. The feeds stay as long."""
        if share == 1:
            return self
        return replace(
            self,
            name=f"{self.name}×{share:g}",
            feeds=max(round(self.feeds * share), NEIGHBOURS_FEEDS),
            saved=max(round(self.saved * share), 100),
            users=max(round(self.users * share), 2),
        )


SHAPES = {
    shape.name: shape
    for shape in (
        Shape("small", feeds=20, items=40, saved=100),
        Shape("usual", feeds=500, items=40, saved=1_000),
        Shape("hoarder", feeds=5_000, items=200, saved=50_000),
        Shape("crowd", feeds=2_000, items=40, saved=1_000, users=200, follows=100),
    )
}
