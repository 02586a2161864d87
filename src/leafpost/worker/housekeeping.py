"""The hourly clear-out."""

from collections.abc import Awaitable, Callable
from functools import partial

from leafpost.domain.clock import DAY, Clock
from leafpost.features.catalogue import Features
from leafpost.features.library.snapshots import remove_unused_snapshots
from leafpost.features.newsletters.files import forget_waiting_files
from leafpost.infra.media import remove_unused_files
from leafpost.infra.tasks import log_failure


async def keep_house(features: Features, retention_days: int, clock: Clock) -> None:
    retention = partial(features.purging.read_before, clock() - retention_days * DAY)
    chores: list[Callable[[], Awaitable[None]]] = [
        features.tokens.forget_expired,
        features.bus.forget_old,
        features.jobs.forget_old,
        features.presence.forget_gone,
        features.outbox.forget_old,
        features.digest_scheduling.forget_old,
        features.digest_scheduling.review_all,
        features.gathering.forget_old,
        features.subscribers.forget_unconfirmed,
        *([retention] if retention_days else []),
        features.sweeping.unsubscribed,
        features.sweeping.unfollowed_feeds,
        features.sweeping.unlinked_articles,
        partial(remove_unused_snapshots, features.db),
        features.pages.forget_old,
        partial(forget_waiting_files, features.db),
        partial(remove_unused_files, features.db, clock()),
        features.db.tidy,
    ]
    for chore in chores:
        try:
            await chore()
        except Exception as error:
            log_failure("housekeeping", error)
