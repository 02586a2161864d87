"""Everything that runs without being asked."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial

from leafpost.domain.clock import HOUR, MINUTE, Clock
from leafpost.domain.errors import UnavailableError
from leafpost.domain.events import ArticlesAdded, FeedsChanged, StoredEvent
from leafpost.features.admin.measures import take_census
from leafpost.features.catalogue import Features
from leafpost.features.feeds.refreshing import REFRESH_ALL
from leafpost.features.feeds.resting import review_rests
from leafpost.features.library.mark_all import MARK_ALL, UNDO
from leafpost.features.library.settling import SETTLE
from leafpost.features.rules.trials import APPLY_RULE
from leafpost.features.search.index import merge_index
from leafpost.features.transfer.erasure import ERASE_USER
from leafpost.features.transfer.opml import IMPORT, MINIFLUX_IMPORT, OPML_IMPORT
from leafpost.infra.jobs import Handler
from leafpost.infra.rota import Rota
from leafpost.infra.tasks import Tasks
from leafpost.worker.housekeeping import keep_house
from leafpost.worker.loops import Chore, repeat

_LOOK_FOR_WORK_SECONDS = 5
# For work that another process can queue, since that cannot wake us.
_LOOK_FOR_OTHERS_WORK_SECONDS = 0.5
_FOLLOW_EVENTS_SECONDS = 0.5
_LOOK_FOR_A_TURN_SECONDS = 5 * MINUTE


def job_handlers(features: Features) -> dict[str, Handler]:
    return {
        OPML_IMPORT: features.opml.run_import,
        IMPORT: features.imports.resume,
        MINIFLUX_IMPORT: features.miniflux.resume,
        REFRESH_ALL: features.refreshing.run_refresh_all,
        MARK_ALL: features.mark_all.run_marking,
        UNDO: features.mark_all.run_undo,
        SETTLE: features.settling.run,
        APPLY_RULE: features.rule_trials.run,
        ERASE_USER: features.erasure.run,
    }


@asynccontextmanager
async def keeping_up(features: Features) -> AsyncIterator[None]:
    """Every long-running process does this, worker or not."""
    tasks = Tasks("keeping up")
    await features.bus.follow()
    tasks.start(repeat(Chore("following events", features.bus.follow, _FOLLOW_EVENTS_SECONDS)))
    tasks.start(features.bus.keep_relaying())
    tasks.start(repeat(Chore("writing subscriber files", features.list_files.bring_all_in_step, MINUTE)))
    try:
        yield
    finally:
        await tasks.close()


@asynccontextmanager
async def working(
    features: Features, retention_days: int, clock: Clock, *, is_alone: bool
) -> AsyncIterator[None]:
    chores = chores_of(features, retention_days, clock, is_alone=is_alone)
    with suppress(UnavailableError):
        await features.outbox.hurry()
    tasks = Tasks("the worker")
    for chore in chores:
        tasks.start(repeat(chore))
    try:
        yield
    finally:
        await tasks.close()


def chores_of(features: Features, retention_days: int, clock: Clock, *, is_alone: bool) -> list[Chore]:
    """It also subscribes them to the events that they follow."""
    has_room, has_articles, has_feeds = asyncio.Event(), asyncio.Event(), asyncio.Event()
    wakes = {ArticlesAdded.subject: has_articles, FeedsChanged.subject: has_feeds}
    rota = Rota(features.db, clock)

    def on_event(event: StoredEvent) -> None:
        if wake := wakes.get(event.subject):
            wake.set()

    def in_turn(what: str, run: Callable[[], Awaitable[None]], seconds: int) -> Chore:
        # Taking a turn is a write, which would keep an idle single box's disk awake.
        if is_alone and seconds < HOUR:
            return Chore(what, run, seconds)
        return Chore(
            what, partial(rota.take_turn, what, run, seconds), min(seconds, _LOOK_FOR_A_TURN_SECONDS)
        )

    features.bus.subscribe(on_event)
    features.bus.subscribe(features.digest_scheduling.hear)
    soon = _LOOK_FOR_WORK_SECONDS
    promptly = soon if is_alone else _LOOK_FOR_OTHERS_WORK_SECONDS
    chores = [
        Chore("polling", partial(features.refreshing.poll_due, has_room.set), soon, has_room, gather=0.03),
        Chore("resuming jobs", partial(features.jobs.resume_abandoned, job_handlers(features)), soon),
        Chore("gathering notices", features.gathering.queue_due, soon),
        Chore("outbox delivery", features.outbox.deliver_due, promptly, features.outbox.has_news),
        Chore("fetching pages", features.fetching.fetch_due, promptly, features.fetching.has_room, gather=0),
        Chore("queueing digests", features.digest_scheduling.queue_due, MINUTE),
        Chore("writing summaries", features.summaries.start_due, soon),
        Chore("polling mailboxes", features.mailbox_polling.poll_due, soon),
        Chore("asking hubs", features.hub_requests.send_due, soon, features.hub_requests.has_news),
        Chore("storing pushes", features.hub_pushes.store_waiting, promptly, features.hub_pushes.has_news),
        Chore("fetching icons", features.icons.fetch_due, 10 * MINUTE, has_feeds),
        Chore("merging the search index", partial(merge_index, features.db), 10 * MINUTE, has_articles),
        in_turn("resting feeds", lambda: review_rests(features.db, clock()), MINUTE),
        in_turn("planning WebSub", features.hub_requests.plan_all, MINUTE),
        in_turn("counting users and feeds", partial(take_census, features.db), 5 * MINUTE),
        in_turn("housekeeping", partial(keep_house, features, retention_days, clock), HOUR),
        in_turn("the daily backup", features.daily_backups.take_if_due, HOUR),
    ]
    if projector := features.projector:
        features.bus.subscribe(projector.hear)
        chores.append(Chore("projecting views", projector.catch_up, 1, projector.has_news))
    return chores
