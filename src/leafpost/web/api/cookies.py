"""A browser's session: its two cookies and its CSRF token."""

import hashlib

from leafpost.domain.clock import DAY
from leafpost.features.accounts.sign_in import BrowserSession
from leafpost.features.accounts.tokens import new_secret
from leafpost.web.visit import Visit

SESSION, REMEMBER = "leafpost_session", "leafpost_remember"
# The most that browsers allow. The server ends the token sooner, if it goes unused.
_REMEMBER_FOR = 400 * DAY


def csrf_token(visit: Visit) -> str:
    """Derived from the session cookie, so it changes with it and a stranger's costs no row."""
    if not visit.cookies.get(SESSION):
        set_session(visit, new_secret())
    return hashlib.sha256(f"csrf {visit.cookies[SESSION]}".encode(errors="replace")).hexdigest()


def presented(visit: Visit) -> list[str | None]:
    return [visit.cookies.get(SESSION), visit.cookies.get(REMEMBER)]


def set_session(visit: Visit, secret: str) -> None:
    visit.set_cookie(SESSION, secret)


def set_remembered(visit: Visit, secret: str) -> None:
    visit.set_cookie(REMEMBER, secret, _REMEMBER_FOR)


def start(visit: Visit, opened: BrowserSession) -> None:
    set_session(visit, opened.session.secret)
    set_remembered(visit, opened.remembered.secret if opened.remembered else "")


def clear(visit: Visit) -> None:
    set_session(visit, "")
    set_remembered(visit, "")
