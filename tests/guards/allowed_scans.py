"""The exceptions, each with its reason."""

SMALL_TABLES = {
    "import_chunks": "Only the files of imports that are running.",
    "keyset_holders": "A row for each process.",
    "measures": "A row for each metric.",
    "processes": "A row for each process.",
    "sealing": "One row.",
    "setup_links": "Empty from the first account on.",
    "summary_endpoint": "One row.",
}

_HOURLY = "Once an hour, in one worker."
_ERASING = "Once, as an account is deleted."
_FOR_ADMINS = "An administrator's page counts or searches them all."

# By the function that runs the statement, and the table.
ALLOWED = {
    "directory._page: users": _FOR_ADMINS,
    "submissions.Submissions.counts: submissions": _FOR_ADMINS,
    "submissions.Submissions.counts: form_subscribers": _FOR_ADMINS,
    "standing.active_admins: users": "It goes by flags, but administrators are few and have an index.",
    "finding._search: links": "PostgreSQL reads the matches or the user's links, whichever are fewer.",
    "gathering.Gathering.queue_due: destinations": "One probe for each: a mark would cost ingest a write.",
    "planning.Planning._out_of_step: hub_subscriptions": "Once a minute, in one worker.",
    "measures._census: users": "Every five minutes, in one worker, so that no scrape has to count.",
    "measures._census: feeds": "The same.",
    "recipients.concerned_recipients: users": f"{_HOURLY} It finds the changes that no event told of.",
    "purging.Purging.read_before: users": f"{_HOURLY} One probe of an index for each user.",
    "sweeping.Sweeping.unfollowed_feeds: feeds": f"{_HOURLY} No index can hold what nothing refers to.",
    "media.remove_unused_files: media": f"{_HOURLY} No index can hold what nothing refers to.",
    "gathering.Gathering.forget_old: notices": f"{_HOURLY} A day's rows, and an index would cost ingest.",
    "files.forget_waiting_files: newsletter_files": f"{_HOURLY} Only paused senders' mail has rows.",
    "sweeping._dismantle_some: articles": "A feed that is being deleted.",
    "erasure._belongings: links": _ERASING,
    "erasure._belongings: articles": _ERASING,
    "erasure._belongings: outbox": _ERASING,
    "stored.forget_events_of: events": f"{_ERASING} An hour's rows, and an index would cost every mark.",
}
