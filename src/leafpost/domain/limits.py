"""The sizes past which input is refused."""

KIB = 1024
MIB = 1024 * KIB

FEED_BYTES = 30 * MIB
PAGE_BYTES = 10 * MIB
IMAGE_BYTES = 15 * MIB
MAIL_BYTES = 25 * MIB
ICON_BYTES = 512 * KIB
OPML_BYTES = 10 * MIB
OPML_FEEDS = 5_000
EXPORT_BYTES = 1024 * MIB
EXPORT_ENTRY_BYTES = 32 * MIB
EXPORT_LINES = 2_000_000
EXPORT_MEMBERS = 200_000
REQUEST_BYTES = 1 * MIB
FORM_BYTES = 64 * KIB
MARKUP_DEPTH = 256
URL_CHARACTERS = 2_048
NAME_CHARACTERS = 200
SAVED_SEARCHES = 100
RULES = 200
RULE_CONDITIONS = 20
CONDITION_CHARACTERS = 2_000
# The size of RE2's program for one pattern, and for all that one user has.
PATTERN_STEPS = 10_000
USER_PATTERN_STEPS = 50_000
# A rule reads no further into an article.
RULE_TEXT_CHARACTERS = 200_000
NOTICE_DESTINATIONS = 20


def in_words(size: int) -> str:
    if size >= 1024 * MIB:
        return f"{size / (1024 * MIB):g} GiB"
    return f"{size / MIB:g} MiB" if size >= MIB else f"{size / KIB:g} KiB"
