"""A publisher on loopback, and feeds for it to serve."""

import itertools
import re
import sys
import threading
from dataclasses import dataclass, field
from email.utils import formatdate
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MARCH_1 = 1_709_283_600
PNG = bytes.fromhex(
    "89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c489"
    "0000000d49444154789c63d0cb99f01f0003e4022a3c1f2c4b0000000049454e44ae426082"
)
# An address of its own for each, or a reused port would look like a feed that a shared server knows.
_hosts = itertools.cycle(
    f"127.0.{n // 250}.{n % 250 + 2}" if sys.platform == "linux" else "127.0.0.1" for n in range(2_500)
)
_FOREIGN = re.compile(
    rb"""(?P<kept>xmlns(:[\w.-]+)?\s*=\s*["'][^"']*["']|"version"\s*:\s*"[^"]*"|<!DOCTYPE[^>]*>)"""
    rb"""|(?i:https?):(\\?/){2}|(?<=["';])//(?=\w)"""
)


@dataclass
class Reply:
    body: bytes | str = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Seen:
    path: str
    headers: dict
    method: str = "GET"
    body: bytes = b""


class Site:
    """`site["/feed"] = ...` takes text, bytes, a Reply, or a function from the request to one of those."""

    def __init__(self, host=None, tls=None, port=0):
        self._pages = {}
        self.seen = []
        site = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                seen = Seen(self.path, {k.lower(): v for k, v in self.headers.items()}, self.command, body)
                site.seen.append(seen)
                page = site._pages.get(self.path, site._pages.get(self.path.split("?")[0], Reply(status=404)))
                reply = page(seen) if callable(page) else page
                reply = reply if isinstance(reply, Reply) else Reply(reply)
                body = reply.body.encode() if isinstance(reply.body, str) else reply.body
                self.send_response(reply.status)
                for name, value in ({"Content-Length": len(body)} | reply.headers).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

            do_POST = do_GET  # noqa: N815

            def do_HEAD(self):
                self.send_response(200 if self.path in site._pages else 404)
                self.end_headers()

            def log_message(self, *_):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

            def handle_error(self, *_):
                """A reader may hang up."""

        self._server = Server((host or next(_hosts), port), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.origin = "{}://{}:{}".format("https" if tls else "http", *self._server.server_address)
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def __setitem__(self, path, page):
        self._pages[path] = page

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def url(self, path="/feed"):
        return self.origin + path

    def requests(self, path="/feed"):
        return [seen for seen in self.seen if seen.path == path]

    def publish(self, *items, path="/feed", title="A feed"):
        """Serve an RSS feed of these items (titles, or what `item` returns), and return its address."""
        self[path] = rss(*items, title=title, site=self.origin + "/")
        return self.url(path)

    def localised(self, document):
        """A public file with every address pointed at this site, so that nothing else is fetched."""
        return _FOREIGN.sub(lambda found: found["kept"] or f"{self.origin}/elsewhere/".encode(), document)

    def close(self):
        self._server.shutdown()
        self._server.server_close()


def item(title, body=None, *, hour=None, link=None, guid=None, extra=""):
    """`hour` counts from 1 March 2024. The link is relative to the feed unless it says otherwise."""
    slug = re.sub(r"\W+", "-", title.lower())
    date = "" if hour is None else f"<pubDate>{formatdate(MARCH_1 + hour * 3600, usegmt=True)}</pubDate>"
    description = escape(f"<p>All about {title}.</p>" if body is None else body)
    return (
        f"<item><title>{escape(title)}</title><link>{escape(link or '/posts/' + slug)}</link>"
        f'<guid isPermaLink="false">{escape(guid or slug)}</guid>{date}'
        f"<description>{description}</description>{extra}</item>"
    )


def rss(*items, title="A feed", site="", extra=""):
    """Bare titles are given oldest first, an hour apart."""
    entries = [text if text.startswith("<item") else item(text, hour=n) for n, text in enumerate(items)]
    listed = "".join(reversed(entries))
    return (
        '<?xml version="1.0" encoding="utf-8"?><rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/">'
        f"<channel><title>{escape(title)}</title><link>{site}</link>{extra}{listed}</channel></rss>"
    )


def opml(*outlines):
    return f'<?xml version="1.0"?><opml version="2.0"><body>{"".join(outlines)}</body></opml>'.encode()


def outline(url, title=""):
    return f'<outline text="{escape(title)}" xmlUrl="{escape(url)}"/>'


def folder(name, *outlines):
    return f'<outline text="{escape(name)}">{"".join(outlines)}</outline>'


def page(title, *paragraphs, extra=""):
    """An article page, with the clutter that real ones have around it."""
    filler = "It goes on at some length, as articles do, with a clause here and another there. " * 4
    body = "".join(f"<p>{text} {filler}</p>" for text in paragraphs or ("First.", "Second."))
    html = (
        f'<!doctype html><html lang="en"><head><title>{escape(title)}</title></head><body>'
        f'<nav><a href="/">Home</a> <a href="/shop">Shop</a></nav>'
        f"<article><h1>{escape(title)}</h1>{body}{extra}</article><footer>Imprint</footer></body></html>"
    )
    return Reply(html, headers={"Content-Type": "text/html; charset=utf-8"})


def pdf(text):
    drawn = f"BT /F1 12 Tf 72 720 Td ({text}) Tj ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>>>",
        f"<</Length {len(drawn)}>>\nstream\n{drawn}\nendstream",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    document, places = "%PDF-1.4\n", ""
    for number, body in enumerate(objects, 1):
        places += f"{len(document):010} 00000 n \n"
        document += f"{number} 0 obj\n{body}\nendobj\n"
    table = f"xref\n0 6\n0000000000 65535 f \n{places}trailer\n<</Size 6/Root 1 0 R>>\n"
    return Reply(
        f"{document}{table}startxref\n{len(document)}\n%%EOF", headers={"Content-Type": "application/pdf"}
    )
