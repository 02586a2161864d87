"""Pages that stand in front of the one that was asked for."""

import re

_LONGEST_CHALLENGE = 512 * 1024
_MOST_WALL_CHARACTERS = 1_000
# Only what a guard puts on its own page: its sensor script is on the site's real pages too.
_GUARD = re.compile(
    rb"_cf_chl_opt|cf-browser-verification|id=\"cf-error-details|captcha-delivery\.com/|id=[\"']px-captcha"
    rb"|Incapsula incident ID|id=\"anubis_challenge|window\.gokuProps|/\.well-known/sgcaptcha/"
    rb"|sucuri_cloudproxy_js|/errors/validateCaptcha|check\.ddos-guard\.net/|errors(?:\.|&#46;)edgesuite"
)
_TITLE = re.compile(
    rb"<title[^<>]*>\s*(?:just a moment|one moment, please|attention required|access denied|client challenge"
    rb"|access to this page has been denied|are you a (?:ro)?bot|pardon our interruption|robot check"
    rb"|(?:human|bot) verification|checking your browser|ddos-guard|vercel security checkpoint)"
    rb"(?:[\s.!?]|\xe2\x80\xa6)*(?:\| Cloudflare)?</title",
    re.IGNORECASE,
)
_UNSHOWN = re.compile(rb"<(script|style|svg)\b.*?(?:</\1|\Z)|<[^<>]*+>|\s+", re.DOTALL | re.IGNORECASE)
_ROBOT_CHECK = re.compile(
    r"(?:verify(?:ing)?|confirm|prove|make sure) (?:that )?you(?: are|['’]re) (?:(?:a )?human|not a robot)"
    r"|unusual (?:traffic|activity) from your|checking your browser before",
    re.IGNORECASE,
)
_NEEDS_SCRIPTS = re.compile(
    r"(?:please|need to|must) (?:enable|turn on) javascript|javascript is (?:disabled|required)",
    re.IGNORECASE,
)
_CONSENT = re.compile(r"\bwe (?:and our partners )?use cookies|\baccept all cookies", re.IGNORECASE)

ROBOT_CHECK = "The site showed a robot check instead of the page."


def is_challenge(data: bytes) -> bool:
    """Whether a bot wall answered, whatever the status. An article about such walls is not one."""
    if len(data) > _LONGEST_CHALLENGE or not (_GUARD.search(data) or _TITLE.search(data)):
        return False
    return len(_UNSHOWN.sub(b"", data)) <= 2 * _MOST_WALL_CHARACTERS


def wall_in(text: str) -> str | None:
    """Why the text that was found is no article, if it is only a notice."""
    if len(text) > _MOST_WALL_CHARACTERS:
        return None
    if _ROBOT_CHECK.search(text):
        return ROBOT_CHECK
    if _CONSENT.search(text):
        return "The site showed a cookie consent notice instead of the page."
    if len(text) < _MOST_WALL_CHARACTERS // 3 and _NEEDS_SCRIPTS.search(text):
        return "The page needs JavaScript to show its text."
    return None
