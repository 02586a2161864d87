"""The features, from the bottom up."""

from contextlib import AsyncExitStack
from functools import partial

from leafpost.app.plumbing import Plumbing
from leafpost.app.storage import shelf_of
from leafpost.config import Settings
from leafpost.domain.clock import Clock
from leafpost.features.accounts.keys import Keys
from leafpost.features.accounts.sign_in import SignIn
from leafpost.features.accounts.sign_up import SignUp
from leafpost.features.accounts.tokens import Tokens
from leafpost.features.accounts.users import Users
from leafpost.features.admin.directory import Directory
from leafpost.features.admin.health import Checkup
from leafpost.features.admin.metrics import Metrics
from leafpost.features.admin.presence import Presence
from leafpost.features.backups.daily import DailyBackups
from leafpost.features.catalogue import Features
from leafpost.features.digests.consent import Consent
from leafpost.features.digests.digests import Digests
from leafpost.features.digests.letters import CHANNEL as DIGEST_CHANNEL
from leafpost.features.digests.scheduling import Scheduling
from leafpost.features.digests.sending import DigestMail
from leafpost.features.digests.writing import Writer
from leafpost.features.feeds.categories import Categories
from leafpost.features.feeds.checking import Checker
from leafpost.features.feeds.discovery import Discovery
from leafpost.features.feeds.editing import Editing
from leafpost.features.feeds.health import Health
from leafpost.features.feeds.icons import Icons
from leafpost.features.feeds.ingest import Ingest
from leafpost.features.feeds.listing import SubscriptionList
from leafpost.features.feeds.local import LocalFeeds
from leafpost.features.feeds.moves import Moves
from leafpost.features.feeds.refreshing import Refreshing
from leafpost.features.feeds.sources import Sources
from leafpost.features.feeds.subscribing import Subscribing
from leafpost.features.feeds.sweeping import Sweeping
from leafpost.features.forms.intake import Intake
from leafpost.features.forms.list_files import ListFiles
from leafpost.features.forms.sending import CHANNEL, FormMail
from leafpost.features.forms.storing import SubmissionStore
from leafpost.features.forms.submissions import Submissions
from leafpost.features.forms.subscribers import Subscribers
from leafpost.features.highlights.highlights import Highlights
from leafpost.features.highlights.listing import HighlightList
from leafpost.features.library.counters import Counters
from leafpost.features.library.delivery import Delivery
from leafpost.features.library.finding import Finder
from leafpost.features.library.images import ImageProxy
from leafpost.features.library.labels import Labels
from leafpost.features.library.lists import Lists
from leafpost.features.library.mark_all import MarkAll
from leafpost.features.library.marks import Positions
from leafpost.features.library.purging import Purging
from leafpost.features.library.settling import Settling
from leafpost.features.library.syncing import Syncing
from leafpost.features.modules.modules import Modules
from leafpost.features.newsletters.addresses import Addresses
from leafpost.features.newsletters.files import attach_waiting_files
from leafpost.features.newsletters.intake import MailIntake
from leafpost.features.newsletters.mailboxes import Mailboxes
from leafpost.features.newsletters.polling import MailboxPolling
from leafpost.features.newsletters.senders import Senders
from leafpost.features.notifications.chosen_feeds import ChosenFeeds, keep_notifying
from leafpost.features.notifications.destinations import Destinations
from leafpost.features.notifications.gathering import NOTICE_CHANNEL, Gathering
from leafpost.features.notifications.notices import Notices
from leafpost.features.notifications.push_key import PushKey
from leafpost.features.notifications.sending import Sending
from leafpost.features.projection.projector import Projector
from leafpost.features.projection.store import ViewStore
from leafpost.features.projection.views import Views
from leafpost.features.rules.following import follow_merge
from leafpost.features.rules.rules import Rules
from leafpost.features.rules.searches import SavedSearches
from leafpost.features.rules.steps import RuleSteps
from leafpost.features.rules.trials import RuleTrials
from leafpost.features.saving.changes import Changes
from leafpost.features.saving.fetching import PageFetching
from leafpost.features.saving.images import ImageKeeping
from leafpost.features.saving.pages import Pages
from leafpost.features.saving.queue import queue_full_text
from leafpost.features.saving.saving import Saving
from leafpost.features.sharing.public import PublicShares
from leafpost.features.sharing.shares import Shares
from leafpost.features.suggestions.suggestions import Suggestions
from leafpost.features.summaries.model import Model, ModelSettings
from leafpost.features.summaries.summaries import Summaries
from leafpost.features.summaries.writing import Writing
from leafpost.features.transfer.erasure import Erasure
from leafpost.features.transfer.exports.exports import Exports
from leafpost.features.transfer.imports.imports import Imports
from leafpost.features.transfer.imports.miniflux import MinifluxImport
from leafpost.features.transfer.imports.miniflux_feeds import MinifluxFeeds
from leafpost.features.transfer.imports.other_products import OtherProducts
from leafpost.features.transfer.opml import OpmlTransfer
from leafpost.features.transfer.restoring.restoring import Restoring
from leafpost.features.websub.asking import HubRequests
from leafpost.features.websub.callbacks import HubCallbacks
from leafpost.features.websub.planning import Planning
from leafpost.features.websub.pushes import Pushes
from leafpost.features.websub.reach import callback_origin
from leafpost.formats.pages.read import is_challenge
from leafpost.infra.crypto import Passwords, Signer
from leafpost.infra.fetch import PageFetcher
from leafpost.infra.jobs import Jobs
from leafpost.infra.mail.imap import Imap
from leafpost.infra.meter import Meter
from leafpost.infra.outbox import Outbox
from leafpost.infra.signing_keys import signing_key


async def wire_features(
    plumbing: Plumbing, settings: Settings, clock: Clock, closing: AsyncExitStack
) -> Features:
    db, packer, bus, limiter = plumbing.db, plumbing.packer, plumbing.bus, plumbing.shared.limiter
    fetcher, mailer, pool = plumbing.fetcher, plumbing.mailer, plumbing.pool
    jobs = Jobs(db, bus, clock)
    meter = Meter()

    passwords = Passwords()
    users = Users(db, passwords, bus, clock)
    tokens = Tokens(db, settings.session_ttl, clock)
    sign_in = SignIn(db, tokens, passwords, limiter)

    notices = Notices()
    rule_steps = RuleSteps(notices, bus)
    delivery = Delivery(
        queue_full_text, [attach_waiting_files, rule_steps.on_arrival, notices.on_arrival], bus, clock
    )
    settling = Settling(db, jobs, bus)
    purging = Purging(db, bus)

    sources = Sources(db, packer, clock)
    health = Health(db, sources, bus, settings.poll_min_interval, clock)
    moves = Moves(db, delivery, settling, health, [partial(follow_merge, bus, "feed"), keep_notifying], bus)
    ingest = Ingest(db, pool, sources, health, delivery, clock)
    checker = Checker(fetcher, sources, ingest, health, moves, meter, clock)
    hub_pushes = Pushes(db, sources, ingest, checker, health)
    callbacks_at = callback_origin(settings.base_url, settings.fetch_allow_private_networks)
    hub_planning = Planning(db, packer, health, callbacks_at, clock)
    discovery = Discovery(db, fetcher, pool, limiter)
    categories = Categories(db, settling, bus, clock)
    subscriptions = SubscriptionList(db)
    subscribing = Subscribing(db, sources, checker, health, moves, discovery, settling, bus, clock)
    editing = Editing(db, moves, delivery, settling, bus, clock)
    sweeping = Sweeping(db, purging, clock)

    images = ImageProxy(db, fetcher, Signer(await signing_key(db, "images")))
    page_fetcher = PageFetcher(fetcher, settings.fetch_browser_url or None, is_challenge)
    pages = Pages(db, page_fetcher, pool, clock)
    fetching = PageFetching(
        db,
        pages,
        ImageKeeping(db, images, clock),
        pool,
        sources.credentials_of,
        rule_steps.on_saved,
        bus,
        clock,
    )
    changes = Changes(db, fetching, bus, clock)

    forms = settings.forms
    base_url = settings.base_url.rstrip("/") or f"http://127.0.0.1:{settings.port}"
    push_key = PushKey(db, packer)
    notifying = Sending(db, fetcher, packer, push_key, settings.base_url, clock)
    consent = Consent(db, Signer(await signing_key(db, "digests")), base_url, clock)
    digest_mail = DigestMail(db, mailer, settings.smtp, Writer(consent, base_url, bool(settings.base_url)))
    form_mail = FormMail(db, forms, mailer, base_url, clock)
    outbox = Outbox(
        db,
        {CHANNEL: form_mail.send, DIGEST_CHANNEL: digest_mail.send, NOTICE_CHANNEL: notifying.send},
        clock,
    )
    local_feeds = LocalFeeds(delivery, bus, clock)
    submitted = SubmissionStore(outbox, local_feeds, clock)
    list_files = ListFiles(db, forms, settings.data_folder, base_url)
    subscribers = Subscribers(db, forms, submitted, outbox, list_files, clock)

    mail_intake = MailIntake(db, pool, local_feeds, clock)
    mailboxes = Mailboxes(db, packer, clock)

    concurrency = settings.fetch_concurrency
    opml = OpmlTransfer(db, jobs, pool, packer, limiter, categories, subscribing, subscriptions, concurrency)
    miniflux_feeds = MinifluxFeeds(db, jobs, opml, subscribing, editing, concurrency)
    modules = Modules(db, bus)
    valkey = plumbing.shared.valkey
    view_store = ViewStore(valkey) if valkey else None
    digest_scheduling = Scheduling(db, outbox, settings.smtp is not None, clock)
    restoring = Restoring(db, jobs, pool, users, modules, categories, editing, settling, bus, clock)
    mark_all = MarkAll(db, jobs, bus, clock)
    model = _summary_model(settings)
    presence = Presence(db, bus, valkey, meter, bool(settings.metrics_token), clock)
    daily_backups = DailyBackups(db, shelf_of(settings), clock)
    checkup = Checkup(db, bus, presence, daily_backups.is_overdue, clock)
    features = Features(
        db=db,
        bus=bus,
        jobs=jobs,
        outbox=outbox,
        limiter=limiter,
        meter=meter,
        valkey=valkey,
        users=users,
        tokens=tokens,
        keys=Keys(db, tokens),
        sign_in=sign_in,
        sign_up=SignUp(db, users, sign_in, limiter, settings.registration_enabled),
        modules=modules,
        views=Views(db, view_store),
        projector=Projector(db, valkey, view_store, clock) if valkey and view_store else None,
        lists=Lists(db),
        finder=Finder(db),
        syncing=Syncing(db, mark_all),
        counters=Counters(db),
        positions=Positions(db),
        labels=Labels(db, partial(follow_merge, bus, "label"), bus, clock),
        mark_all=mark_all,
        settling=settling,
        purging=purging,
        images=images,
        categories=categories,
        subscriptions=subscriptions,
        subscribing=subscribing,
        editing=editing,
        refreshing=Refreshing(db, sources, checker, health, jobs, concurrency),
        discovery=discovery,
        icons=Icons(db, fetcher, pool, health, clock),
        sweeping=sweeping,
        hub_requests=HubRequests(db, fetcher, packer, hub_planning, bus, clock),
        hub_callbacks=HubCallbacks(db, packer, health, hub_pushes, clock),
        hub_pushes=hub_pushes,
        intake=Intake(db, forms, submitted, subscribers, plumbing.shared.form_limiter),
        subscribers=subscribers,
        submissions=Submissions(db, forms, submitted, outbox, list_files),
        list_files=list_files,
        form_mail=form_mail,
        suggestions=Suggestions(db, clock),
        digests=Digests(db, modules, digest_scheduling, consent, outbox, bool(settings.base_url), clock),
        digest_scheduling=digest_scheduling,
        changes=changes,
        saving=Saving(db, changes, fetching, pool, bus, clock),
        pages=pages,
        fetching=fetching,
        highlights=Highlights(db, bus, clock),
        highlight_list=HighlightList(db),
        shares=Shares(db, packer, bus, clock),
        public_shares=PublicShares(db, limiter),
        summaries=Summaries(
            db, Writing(db, model, settings.summary_concurrency, clock) if model else None, limiter, clock
        ),
        destinations=Destinations(db, fetcher, packer, notifying, outbox, limiter, clock),
        chosen_feeds=ChosenFeeds(db),
        push_key=push_key,
        gathering=Gathering(db, outbox, clock),
        rules=Rules(db, bus),
        rule_trials=RuleTrials(db, jobs, bus, clock),
        saved_searches=SavedSearches(db, bus),
        mail_addresses=Addresses(db, settings.newsletter_domain, clock),
        mail_senders=Senders(db, fetcher, editing, settling, bus, clock),
        mail_intake=mail_intake,
        mailboxes=mailboxes,
        mailbox_polling=MailboxPolling(db, Imap(fetcher.resolver), mailboxes, mail_intake, limiter, clock),
        opml=opml,
        imports=Imports(db, jobs, limiter, [restoring, OtherProducts(db, jobs, pool, opml, bus, clock)]),
        miniflux=MinifluxImport(db, jobs, miniflux_feeds, fetcher, pool, packer, limiter, bus, clock),
        exports=Exports(db, images, pool, clock),
        erasure=Erasure(db, jobs, users, purging, sweeping, outbox, clock),
        directory=Directory(db),
        presence=presence,
        checkup=checkup,
        daily_backups=daily_backups,
        metrics=Metrics(db, checkup),
    )
    closing.push_async_callback(features.summaries.close)
    closing.push_async_callback(features.views.close)
    closing.callback(discovery.close)
    closing.callback(features.icons.close)
    for part in (
        *(page_fetcher, sources.leases, health, tokens, modules, features.positions, features.hub_requests),
        *(hub_pushes, outbox, features.refreshing, features.mailbox_polling, fetching, jobs),
    ):
        closing.push_async_callback(part.close)
    return features


def _summary_model(settings: Settings) -> Model | None:
    if not settings.summary_url:
        return None
    return Model(
        ModelSettings(
            settings.summary_url,
            settings.summary_model,
            settings.summary_api_key,
            settings.summary_context_tokens,
            settings.summary_timeout,
            settings.fetch_proxy,
        )
    )
