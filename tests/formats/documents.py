"""The smallest feeds around one item."""

from leafpost.formats.feeds.parse import parse_feed

URL = "https://site.example/feeds/main.xml"
NAMESPACES = (
    'xmlns:content="http://purl.org/rss/1.0/modules/content/" xmlns:dc="http://purl.org/dc/elements/1.1/" '
    'xmlns:media="http://search.yahoo.com/mrss/" xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd" '
    'xmlns:atom="http://www.w3.org/2005/Atom" xmlns:sy="http://purl.org/rss/1.0/modules/syndication/"'
)


def rss(item, channel=""):
    return f'<rss version="2.0" {NAMESPACES}><channel>{channel}<item>{item}</item></channel></rss>'


def atom(entry, feed=""):
    return f'<feed xmlns="http://www.w3.org/2005/Atom" {NAMESPACES}>{feed}<entry>{entry}</entry></feed>'


def json_feed(item, feed=""):
    return f'{{"version": "https://jsonfeed.org/version/1.1", {feed} "items": [{{{item}}}]}}'


def read(document):
    return parse_feed(document.encode(), url=URL)


def only_item(document):
    [item] = read(document).items
    return item
