"""How many statements a call may run: the token's look-up, PostgreSQL's locks and the jobs that it starts."""

from fnmatch import fnmatchcase

FOR_A_READ, FOR_ANYTHING_ELSE = 8, 25
# By a pattern for the call's name. The first that matches holds.
BUDGETS = {
    "PATCH /api/articles*: *read": 10,
    "GET /api/recommendations": 10,
    "GET /wallabag/api/entries: tagged": 10,
    "GET /websub/*": 10,
    # A few figures of each queue.
    "GET /api/admin/health": 25,
    "GET /metrics": 25,
    # These fetch a feed, store it and deliver its articles.
    "POST /api/feeds": 45,
    "POST /v1/subscriptions": 45,
    "POST */subscription/quickadd": 45,
    "POST */subscription/import": 60,
    "POST /v1/opml/import": 60,
    # These fetch a page and keep its text and images.
    "PATCH /api/articles/{article_id}: saved": 45,
    "POST /api/articles/{article_id}/fetch": 35,
    "PATCH /wallabag/api/entries/{entry_id}/reload": 50,
    "POST /api/articles": 60,
    "POST /v1/articles": 60,
    "POST /v1/links": 60,
    # It also makes three new labels.
    "POST /wallabag/api/entries": 95,
    "housekeeping: with nothing to do": 30,
}
# These have no budget.
GROWING = {
    "GET /api/exports/epub: of a label": "A book holds one article in memory at a time.",
    "GET /api/exports/full": "It reads the articles in chunks.",
    "DELETE /api/admin/users/{user_id}": "Each private feed is taken apart in transactions of its own.",
}


def budget_of(name):
    usual = FOR_A_READ if name.startswith(("GET", "HEAD")) else FOR_ANYTHING_ELSE
    return next((most for pattern, most in BUDGETS.items() if fnmatchcase(name, pattern)), usual)
