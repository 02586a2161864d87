"""Every feature's public object, as the web, the worker and the commands receive them."""

from dataclasses import dataclass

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
from leafpost.features.digests.digests import Digests
from leafpost.features.digests.scheduling import Scheduling
from leafpost.features.feeds.categories import Categories
from leafpost.features.feeds.discovery import Discovery
from leafpost.features.feeds.editing import Editing
from leafpost.features.feeds.icons import Icons
from leafpost.features.feeds.listing import SubscriptionList
from leafpost.features.feeds.refreshing import Refreshing
from leafpost.features.feeds.subscribing import Subscribing
from leafpost.features.feeds.sweeping import Sweeping
from leafpost.features.forms.intake import Intake
from leafpost.features.forms.list_files import ListFiles
from leafpost.features.forms.sending import FormMail
from leafpost.features.forms.submissions import Submissions
from leafpost.features.forms.subscribers import Subscribers
from leafpost.features.highlights.highlights import Highlights
from leafpost.features.highlights.listing import HighlightList
from leafpost.features.library.counters import Counters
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
from leafpost.features.newsletters.intake import MailIntake
from leafpost.features.newsletters.mailboxes import Mailboxes
from leafpost.features.newsletters.polling import MailboxPolling
from leafpost.features.newsletters.senders import Senders
from leafpost.features.notifications.chosen_feeds import ChosenFeeds
from leafpost.features.notifications.destinations import Destinations
from leafpost.features.notifications.gathering import Gathering
from leafpost.features.notifications.push_key import PushKey
from leafpost.features.projection.projector import Projector
from leafpost.features.projection.views import Views
from leafpost.features.rules.rules import Rules
from leafpost.features.rules.searches import SavedSearches
from leafpost.features.rules.trials import RuleTrials
from leafpost.features.saving.changes import Changes
from leafpost.features.saving.fetching import PageFetching
from leafpost.features.saving.pages import Pages
from leafpost.features.saving.saving import Saving
from leafpost.features.sharing.public import PublicShares
from leafpost.features.sharing.shares import Shares
from leafpost.features.suggestions.suggestions import Suggestions
from leafpost.features.summaries.summaries import Summaries
from leafpost.features.transfer.erasure import Erasure
from leafpost.features.transfer.exports.exports import Exports
from leafpost.features.transfer.imports.imports import Imports
from leafpost.features.transfer.imports.miniflux import MinifluxImport
from leafpost.features.transfer.opml import OpmlTransfer
from leafpost.features.websub.asking import HubRequests
from leafpost.features.websub.callbacks import HubCallbacks
from leafpost.features.websub.pushes import Pushes
from leafpost.infra.bus import Bus
from leafpost.infra.db import Database
from leafpost.infra.jobs import Jobs
from leafpost.infra.meter import Meter
from leafpost.infra.outbox import Outbox
from leafpost.infra.ratelimit import RateLimiter
from leafpost.infra.valkey.link import ValkeyLink


@dataclass(frozen=True)
class Features:
    db: Database
    bus: Bus
    jobs: Jobs
    outbox: Outbox
    limiter: RateLimiter
    meter: Meter
    valkey: ValkeyLink | None

    users: Users
    tokens: Tokens
    keys: Keys
    sign_in: SignIn
    sign_up: SignUp
    modules: Modules
    views: Views
    projector: Projector | None

    lists: Lists
    finder: Finder
    syncing: Syncing
    counters: Counters
    positions: Positions
    labels: Labels
    mark_all: MarkAll
    settling: Settling
    purging: Purging
    images: ImageProxy

    categories: Categories
    subscriptions: SubscriptionList
    subscribing: Subscribing
    editing: Editing
    refreshing: Refreshing
    discovery: Discovery
    icons: Icons
    sweeping: Sweeping
    hub_requests: HubRequests
    hub_callbacks: HubCallbacks
    hub_pushes: Pushes

    changes: Changes
    saving: Saving
    pages: Pages
    fetching: PageFetching
    highlights: Highlights
    highlight_list: HighlightList
    shares: Shares
    public_shares: PublicShares
    summaries: Summaries

    destinations: Destinations
    chosen_feeds: ChosenFeeds
    push_key: PushKey
    gathering: Gathering

    suggestions: Suggestions
    digests: Digests
    digest_scheduling: Scheduling

    intake: Intake
    subscribers: Subscribers
    submissions: Submissions
    list_files: ListFiles
    form_mail: FormMail

    rules: Rules
    rule_trials: RuleTrials
    saved_searches: SavedSearches

    mail_addresses: Addresses
    mail_senders: Senders
    mail_intake: MailIntake
    mailboxes: Mailboxes
    mailbox_polling: MailboxPolling

    opml: OpmlTransfer
    imports: Imports
    miniflux: MinifluxImport
    exports: Exports
    erasure: Erasure

    directory: Directory
    presence: Presence
    checkup: Checkup
    daily_backups: DailyBackups
    metrics: Metrics
