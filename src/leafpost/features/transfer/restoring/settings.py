"""The short members: modules, folders, labels and subscriptions. What the user has set here stays."""

import re
from collections.abc import Callable
from typing import Any

from leafpost.domain.errors import ConflictError, InvalidError, NotFoundError
from leafpost.domain.names import clean_color, clean_name, clean_text
from leafpost.domain.validation import converted
from leafpost.features.feeds.categories import Categories
from leafpost.features.feeds.editing import Edit
from leafpost.features.feeds.restoring import restore_subscription
from leafpost.features.library.labelling import create_label, label_ids
from leafpost.features.library.labels import DESCRIPTION_CHARACTERS
from leafpost.features.modules.configs import ViewPreferences
from leafpost.features.modules.modules import Modules
from leafpost.features.newsletters.portable import restore_address, restore_mailbox, restore_sender
from leafpost.features.notifications.archiving import restore_destination
from leafpost.features.notifications.chosen_feeds import set_notifying
from leafpost.features.rules.archiving import restore_rule, restore_search
from leafpost.features.sharing.shares import create_paused
from leafpost.features.transfer.opml import Outcome, ReportLine
from leafpost.features.transfer.restoring.progress import Chunk
from leafpost.formats.archive import model, newsletters
from leafpost.formats.archive.filters import RULES, SEARCHES, ArchivedRule, ArchivedSearch
from leafpost.formats.archive.members import Line
from leafpost.formats.exports import values
from leafpost.infra.db import Connection

_NO_CREDENTIALS = "Its credentials stayed behind. Enter them again in the feed's settings."


class SettingsChunk(Chunk):
    def __init__(
        self, connection: Connection, user_id: int, now: int, categories: Categories, modules: Modules
    ) -> None:
        super().__init__()
        self._connection = connection
        self._user_id = user_id
        self._now = now
        self._categories = categories
        self._modules = modules
        self._views: dict[str, model.View] = {}
        self.revived: list[int] = []
        self.subscription_ids: list[int] = []
        self.label_ids: list[int] = []

    def store(self, lines: list[Line]) -> None:
        for line in lines:
            record_type, restore = MEMBERS[line.member]
            try:
                record = line.decoded(record_type)
                converted(getattr(record, "view", {}), ViewPreferences, "view")
                if (view_key := restore(self, record)) and record.view:
                    self._views[view_key] = record.view
            except (ConflictError, InvalidError, NotFoundError) as error:
                self.fail(line.place, " ".join(error.fields.values()) or error.message)
        self._modules.restore(self._connection, self._user_id, "views", {"views": self._views}, None)

    def module(self, module: model.ArchivedModule) -> None:
        self._modules.restore(self._connection, self._user_id, module.name, module.config, module.is_enabled)

    def folder(self, folder: model.ArchivedFolder) -> str:
        return f"folder:{self._folder_id(folder.name)}"

    def label(self, label: model.ArchivedLabel) -> str:
        name, color = clean_name(label.name), clean_color(label.color)
        description = clean_text(label.description, "description", DESCRIPTION_CHARACTERS)
        known = label_ids(self._connection, self._user_id, [name], create=False).get(name)
        label_id = known or create_label(self._connection, self._user_id, name, color, description)
        if share := label.share:
            create_paused(
                self._connection,
                label_id,
                self._now,
                shows_highlights=share.shows_highlights,
                shows_notes=share.shows_notes,
            )
        self.label_ids.append(label_id)
        return f"label:{label_id}"

    def subscription(self, feed: model.ArchivedSubscription) -> str:
        waits = feed.is_subscribed and feed.is_active
        options = Edit(
            _as_name(feed.name),
            feed.icon,
            self._folder_id(feed.folder) if feed.folder else None,
            feed.is_active and not waits,
            feed.full_text,
            feed.selector,
        )
        key, outcome = restore_subscription(
            self._connection,
            self._user_id,
            feed.url,
            options,
            self._now,
            is_private=feed.needs_credentials,
            is_subscribed=feed.is_subscribed,
        )
        if feed.is_subscribed:
            is_new = outcome != "had"
            self.counts["feeds"] += is_new
            if is_new and feed.notifies:
                set_notifying(self._connection, self._user_id, key, True)
            self.paused += [key] if is_new and waits else []
            self.revived += [key] if outcome == "revived" else []
            note = _NO_CREDENTIALS if is_new and feed.needs_credentials else None
            status: Outcome = "unreachable" if note else "imported" if is_new else "duplicate"
            self.lines.append(ReportLine(feed.url, feed.name, status, note))
        self.subscription_ids.append(key)
        return f"feed:{key}"

    def destination(self, destination: model.ArchivedDestination) -> None:
        restore_destination(self._connection, self._user_id, destination, self._now)

    def rule(self, rule: ArchivedRule) -> None:
        restore_rule(self._connection, self._user_id, rule)

    def search(self, search: ArchivedSearch) -> None:
        restore_search(self._connection, self._user_id, search)

    def address(self, address: newsletters.ArchivedAddress) -> None:
        restore_address(self._connection, self._user_id, address)

    def sender(self, sender: newsletters.ArchivedSender) -> None:
        restore_sender(self._connection, self._user_id, sender)

    def mailbox(self, mailbox: newsletters.ArchivedMailbox) -> None:
        restore_mailbox(self._connection, self._user_id, mailbox)

    def _folder_id(self, name: str) -> int:
        return self._categories.ensure(self._connection, self._user_id, name)[0]


def _as_name(title: str) -> str | None:
    """A feed's own title may hold what no typed name may."""
    return values.name(re.sub("[\x7f-\x9f]", " ", title)) or None


# In the order in which they are read. Each returns the key of its record's view, if it has one.
MEMBERS: dict[str, tuple[type[Any], Callable[[SettingsChunk, Any], str | None]]] = {
    model.MODULES: (model.ArchivedModule, SettingsChunk.module),
    model.FOLDERS: (model.ArchivedFolder, SettingsChunk.folder),
    model.LABELS: (model.ArchivedLabel, SettingsChunk.label),
    model.SUBSCRIPTIONS: (model.ArchivedSubscription, SettingsChunk.subscription),
    newsletters.NEWSLETTER_ADDRESSES: (newsletters.ArchivedAddress, SettingsChunk.address),
    newsletters.NEWSLETTER_SENDERS: (newsletters.ArchivedSender, SettingsChunk.sender),
    newsletters.NEWSLETTER_MAILBOXES: (newsletters.ArchivedMailbox, SettingsChunk.mailbox),
    model.DESTINATIONS: (model.ArchivedDestination, SettingsChunk.destination),
    RULES: (ArchivedRule, SettingsChunk.rule),
    SEARCHES: (ArchivedSearch, SettingsChunk.search),
}
