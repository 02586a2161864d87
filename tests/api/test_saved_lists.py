"""Saved pages as CSV and as bookmarks."""

import csv
from datetime import datetime
from io import StringIO

import pytest

from leafpost.domain.clock import moment
from leafpost.formats.exports.reading import open_export
from tests.support.moving import imported, zipped

TITLES = ["=SUM(A1)", "+1", "-1", "@home", 'Café, "quoted" <b> & more']


@pytest.fixture
def reader(client):
    records = [
        {
            "discovered_at": "2024-03-01T12:00:00Z",
            "sort_at": "2024-03-01T12:00:00Z",
            "saved_at": f"2024-03-0{number}T12:00:00Z" if title else None,
            "archived_at": "2024-04-01T12:00:00Z" if number == 1 else None,
            "is_favorite": number == 2,
            "labels": ["Später", 'a "b"'] if number == 5 else [],
            "text": {"url": f"https://example.invalid/{number}?a=1&b=2", "title": title},
        }
        for number, title in enumerate([*TITLES, ""], 1)
    ]
    imported(client, zipped({"articles.jsonl": records[::-1]}))
    return client


def test_csv(reader):
    answer = reader.get("/api/exports/csv")

    assert answer.headers["content-disposition"].startswith('attachment; filename="leafpost-20')
    assert answer.content.startswith(b"\xef\xbb\xbfurl,title,labels,saved_at,is_archived,is_favorite\r\n")
    assert [row[1:] for row in csv.reader(StringIO(answer.text))][1:] == [
        ["'=SUM(A1)", "[]", "2024-03-01T12:00:00Z", "true", "false"],
        ["'+1", "[]", "2024-03-02T12:00:00Z", "false", "true"],
        ["'-1", "[]", "2024-03-03T12:00:00Z", "false", "false"],
        ["'@home", "[]", "2024-03-04T12:00:00Z", "false", "false"],
        [TITLES[4], '["Später","a \\"b\\""]', "2024-03-05T12:00:00Z", "false", "false"],
    ]


@pytest.mark.parametrize(("form", "more"), [("csv", ["is_favorite"]), ("bookmarks", [])])
def test_our_import_reads_it_back(reader, tmp_path, form, more):
    (tmp_path / "file").write_bytes(reader.get(f"/api/exports/{form}").content)
    fields = ["url", "title", "labels", "is_archived", *more]

    with open_export(tmp_path / "file") as export:
        read = [(moment(entry.saved_at), *(getattr(entry, name) for name in fields)) for entry in export]

    saved = reader.articles(filter="archived") + reader.articles(filter="saved", order="oldest")
    assert read == [(datetime.fromisoformat(a["saved_at"]), *(a[name] for name in fields)) for a in saved]
    assert len(read) == 5
