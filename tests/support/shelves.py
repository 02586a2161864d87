"""A small library with something in every state, for the feed readers' APIs."""

from types import SimpleNamespace


def stock(web, site):
    """Blog (in the folder Tech) has A, B and C; News (in none) has D and E, in that order of arrival.

    A is read, B is a favourite, and B and D have the label "todo".
    """
    folder = web.category("Tech")["id"]
    urls = site.publish(*"ABC", title="Blog"), site.publish(*"DE", path="/news", title="News")
    blog, news = web.subscribe(urls[0], category_id=folder)["id"], web.subscribe(urls[1])["id"]
    ids = {article["title"]: article["id"] for article in web.articles()}
    for title, change in (
        ("A", {"is_read": True}),
        ("B", {"is_favorite": True, "labels": ["todo"]}),
        ("D", {"labels": ["todo"]}),
    ):
        web.data(f"/api/articles/{ids[title]}", "PATCH", change)
    return SimpleNamespace(folder=folder, blog=blog, news=news, url=urls[0], **ids)


def marked(web, state):
    """The titles in one of the web app's lists, as one sorted word."""
    return "".join(sorted(web.titles(filter=state)))


def filled(values, shelves):
    """Parameters with `{blog}`, `{A}` and the like replaced by their ids."""
    if isinstance(values, dict):
        return {name: filled(value, shelves) for name, value in values.items()}
    if isinstance(values, list):
        return [filled(value, shelves) for value in values]
    return str(values).format(**vars(shelves))


# Percent-encoded already, so that they reach the server as they are.
ODD_VALUES = ("", "%00", "%FF%FE", "%ED%A0%80", "-1", "0", "1.5", "%D9%A3", "9" * 19, "9" * 24, "9" * 5_000)
