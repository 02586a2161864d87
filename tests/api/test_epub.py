import base64
import re
import shutil
import subprocess
from io import BytesIO
from pathlib import Path

import pytest
from lxml import etree
from PIL import Image

from tests.support.client import eventually
from tests.support.moving import exported, members_of
from tests.support.site import Reply, item, page

EPUBCHECK = Path("/usr/share/java/epubcheck.jar")
NASTY = {
    "ids": '<p id="a">One</p><p id="a">Two</p><a name="1 b">Three</a>'
    '<a href="#a">1</a><a href="#1%20b">2</a>',
    "dangling": '<a href="#gone">Gone</a> <a href="#col">Column</a><table><col id="col"><tr><td>Cell</table>',
    "nesting": "<b><div>Block</div></b><h2><ul><li>Item</ul></h2><li>Stray</li>"
    "<ul>Bare<p>Odd<ul><li>In</ul></ul>",
    "terms": "<dl><dd>First</dd><dt>Last</dt></dl><dl><dt><h3>Term</h3></dt><dd>Said</dd></dl>",
    "obsolete": '<center><tt lang="en_US" dir="up">Old</tt></center>'
    '<ol start="x" type="disc"><li value="y">1</ol>',
    "tables": '<table><tfoot><tr><td colspan="0" align="left">F'
    "<thead><tr><th>H<caption>C</caption></table><table>",
    "links": '<a href="http://a_b.example/ü|{x}%zz#a#b">1</a>'
    '<a href="https://bücher.example/[ü]%#a#b">2</a>'
    '<a href="magnet:?xt=a b">3</a>'
    '<a href="http://a.example/"><table><td><a href="http://b.example/">4</table></a>',
    "media": '<video poster="/a.png"><source src="/a.mp4"></video><audio src="/a.mp3"></audio>',
    "formula": "<math><mfrac><mi>a</mi></mfrac><msup><mi>x</mi><mn>2</mn></msup>"
    "y<mtable><mi>z</mi></mtable></math>",
    "figures": "<figcaption>Alone</figcaption>"
    "<figure><figcaption>1</figcaption><figcaption>2</figcaption></figure>",
    "deep": "<blockquote>" * 200 + "Deep",
}


def picture(kind):
    data = BytesIO()
    Image.effect_noise((32, 32), 64).convert("RGB").save(data, kind)
    return data.getvalue()


def book(client, **params):
    answer = client.get("/api/exports/epub", params=params)
    assert answer.headers["content-type"] == "application/epub+zip"
    return members_of(answer.content)


def contents(members):
    return [link.text for link in etree.fromstring(members["EPUB/contents.xhtml"]).iter("{*}a")]


@pytest.fixture
def nasty(client, site):
    files = {f"/{kind}": picture(kind) for kind in ("png", "jpeg", "gif", "webp", "avif", "bmp", "ico")}
    files |= {"/cut": picture("png")[:60], "/svg": b"<svg><script/></svg>", "/text": b"Hello"}
    for path, data in files.items():
        site[path] = Reply(data)
    images = "".join(f'<img src="{path}" alt="{path[1:]}" width="50%">' for path in (*files, "/missing"))
    inline = f'<img src="data:image/png;base64,{base64.b64encode(picture("png")).decode()}">'
    bodies = {"images": images + inline, **NASTY}
    site.publish(*(item(name, body, hour=hour) for hour, (name, body) in enumerate(bodies.items())))
    client.subscribe(site.url(), full_text="never")
    ids = [article["id"] for article in client.articles()]
    client.data("/api/articles", "PATCH", {"ids": ids, "add_labels": ["<Odd> & Ünusual"]})
    return client.get("/api/exports/epub", params={"label_id": client.data("/api/labels")[0]["id"]})


def test_a_label_makes_a_book_with_the_images_that_can_be_shown(nasty):
    members = members_of(nasty.content)

    assert contents(members) == ["images", *NASTY]
    suffixes = [name.rpartition(".")[2] for name in members if "/images/" in name]
    assert suffixes == ["png", "jpg", "gif", "jpg", "jpg", "jpg", "jpg", "png"]
    assert re.findall(rb"\[(\w+)\]", members["EPUB/chapter-1.xhtml"]) == [b"cut", b"svg", b"text", b"missing"]
    assert re.findall(rb'(?:id="|href="#)(\w+)', members["EPUB/chapter-2.xhtml"]) == [
        b"n0",
        b"n1",
        b"n0",
        b"n1",
    ]
    assert nasty.headers["content-disposition"] == (
        "attachment; filename=\"_Odd_ _ _nusual.epub\"; filename*=UTF-8''_Odd_%20%26%20%C3%9Cnusual.epub"
    )


def test_the_book_passes_epubcheck(nasty, tmp_path):
    if not (EPUBCHECK.exists() and shutil.which("java")):
        pytest.skip("epubcheck is not installed")
    (tmp_path / "book.epub").write_bytes(nasty.content)

    command = [
        "java",
        "-XX:TieredStopAtLevel=1",
        "-jar",
        EPUBCHECK,
        "--failonwarnings",
        tmp_path / "book.epub",
    ]
    checked = subprocess.run(command, capture_output=True, text=True)

    assert checked.returncode == 0, checked.stderr


def test_the_queue_and_one_article_outlive_their_site(client, site):
    site["/picture"] = Reply(picture("png"))
    site["/1"] = page("First", extra='<figure><img src="/picture" alt="Noise"></figure>')
    site["/2"], site["/3"] = page("Second"), page("Done")
    first, _, done = (client.save(site.url(f"/{number}")) for number in (1, 2, 3))
    client.data(f"/api/articles/{done['id']}", "PATCH", {"is_archived": True})
    eventually(lambda: any(name.startswith("files/") for name in exported(client)))
    site["/picture"] = Reply(status=404)

    assert contents(book(client, filter="saved")) == ["First", "Second"]
    one = book(client, article_id=first["id"])
    assert contents(one) == ["First"]
    assert one["EPUB/images/image-1.png"].startswith(b"\x89PNG")


def test_an_empty_queue_is_a_book_that_says_so(client):
    assert b"There are no articles here." in book(client)["EPUB/chapter-1.xhtml"]
