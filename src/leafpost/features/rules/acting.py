"""Trying rules on links, and doing what they say. Marks and labels are only ever added."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from sqlalchemy import select

from leafpost.domain.events import ArticlesMarked, MarkedArticle
from leafpost.domain.protocols import Publisher
from leafpost.features.library.announcing import announce_articles, announce_labels
from leafpost.features.library.labelling import put_on
from leafpost.features.library.marks import Marks, store_marks
from leafpost.features.saving.changes import keep_saved
from leafpost.formats.bodies import unpack_body
from leafpost.formats.html.stored import text_of
from leafpost.formats.rules.matching import Sieve
from leafpost.infra.db import Connection, Row, among
from leafpost.schema.library import articles, bodies, labels, links

_HEADS = (
    select(*links.c["id", "is_read"], *articles.c["title", "author", "url", "tags", "reading_minutes"])
    .join_from(links, articles, articles.c.id == links.c.shown_id)
    .where(among(links.c.id, "ids"))
)
_WITH_TEXT = _HEADS.add_columns(bodies.c.packed).join(bodies)
_LABELS_LEFT = select(labels.c.id).where(among(labels.c.id, "ids"))


def sift(
    connection: Connection, sieve: Sieve, link_ids: list[int], texts: Mapping[int, str]
) -> dict[int, list[Row]]:
    """The links that meet each rule, by the rule's number. Having their `texts` saves half the work."""
    met: defaultdict[int, list[Row]] = defaultdict(list)
    must_unpack = sieve.needs_text and len(texts) < len(link_ids)
    for link in connection.all(_WITH_TEXT if must_unpack else _HEADS, ids=link_ids):
        text = text_of(unpack_body(link.packed)) if must_unpack else texts.get(link.id, "")
        for number in sieve.met_by(link, text):
            met[number].append(link)
    return met


def act(
    connection: Connection, publisher: Publisher, user_id: int, met: Iterable[tuple[Row, list[int]]], now: int
) -> None:
    """Takes each rule with its links, which are the user's. Lock the user first."""
    marking: defaultdict[Marks, set[int]] = defaultdict(set)
    labelling: defaultdict[int, set[int]] = defaultdict(set)
    for rule, link_ids in met:
        if rule.marks_read or rule.favorites or rule.saves:
            wanted = (True if is_set else None for is_set in (rule.marks_read, rule.favorites, rule.saves))
            marking[Marks(*wanted)].update(link_ids)
        if rule.label_id:
            labelling[rule.label_id].update(link_ids)

    changed: dict[int, MarkedArticle] = {}
    for marks, ids in marking.items():
        marked = store_marks(connection, user_id, list(ids), marks, now)
        changed |= {article.id: article for article in marked.articles}
        if marked.newly_saved:
            keep_saved(connection, user_id, marked.newly_saved, now)
    if changed:
        publisher.publish(connection, user_id, ArticlesMarked(list(changed.values())))

    label_ids = connection.scalars(_LABELS_LEFT, ids=list(labelling)) if labelling else []
    if labelled := put_on(
        connection, ((link_id, key) for key in label_ids for link_id in labelling[key]), now
    ):
        announce_labels(connection, publisher, user_id, label_ids)
        announce_articles(connection, publisher, user_id, labelled)
