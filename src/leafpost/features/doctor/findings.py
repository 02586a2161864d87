from typing import NamedTuple

FROM_A_BACKUP = "Restore a backup into a new DATA_DIR or database, and keep this one until you are content."


class Finding(NamedTuple):
    problem: str
    fix: str | None
    """What the operator must do, or None if it has been repaired."""


def repairable(problem: str, was_repaired: bool) -> Finding:
    return Finding(problem, None if was_repaired else "Run `leafpost doctor` without --no-repair.")
