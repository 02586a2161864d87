import json

from click.testing import CliRunner

from leafpost.cli.inspect import inspect

FEED = """<rss><channel><title>Café</title>
<item><title>One</title><link>/posts/1</link><pubDate>Fri, 01 Mar 2024 10:00:00 +0100</pubDate>
<description><![CDATA[<p>A\u2028b<script>x()</script><img src="a.png"></p>]]></description></item>
<item><title>Two</title></item></channel></rss>"""


def run(*arguments):
    result = CliRunner().invoke(inspect, list(map(str, arguments)), catch_exceptions=False)
    return result.exit_code, [json.loads(line) for line in result.stdout.splitlines()]


def test_feed(tmp_path):
    file = tmp_path / "feed.xml"
    file.write_text(FEED, encoding="utf-16")
    items = [
        {
            "title": "One",
            "url": "/posts/1",
            "published_at": "2024-03-01T09:00:00Z",
            "content": '<p>A\u2028b<img src="/posts/a.png"></p>',
        },
        {"title": "Two", "url": None, "published_at": None, "content": ""},
    ]

    assert run("feed", file) == (0, [{"file": str(file), "title": "Café", "items": items}])


def test_a_bad_file_does_not_stop_the_rest(tmp_path):
    missing, page, good = (tmp_path / name for name in ("missing", "page", "good"))
    page.write_text("<html>")
    good.write_text(
        '<opml><body><outline text="F"><outline text="A" xmlUrl="https://a.example/"/></outline></body></opml>'
    )

    assert run("opml", missing, tmp_path, page, good) == (
        1,
        [
            {"file": str(missing), "error": "The file could not be read: No such file or directory."},
            {"file": str(tmp_path), "error": "The file could not be read: Is a directory."},
            {"file": str(page), "error": "This is a web page, not an OPML file."},
            {"file": str(good), "feeds": [{"url": "https://a.example/", "title": "A", "folder": "F"}]},
        ],
    )
