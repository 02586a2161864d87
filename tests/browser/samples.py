"""What the tests' publishers serve."""

import io
import wave
from types import SimpleNamespace

from tests.support.site import PNG, Reply, item

NEWEST_FIRST = ["Tides", "Moss", "Hedges", "Ferns", "Acorns"]
GARDEN = [
    item("Acorns", hour=1),
    item("Ferns", hour=2),
    item("Hedges", "<p>A hawthorn boundary, seen from the café.</p>", hour=3),
    item(
        "Moss", '<p>Soft and green.</p><img src="/moss.png" alt="A cushion" width="300" height="200">', hour=4
    ),
]
LONG_TEXT = "".join(
    f"<p>Paragraph {n} of a long walk by the river, in no hurry at all.</p>" for n in range(150)
)

RICH_TEXT = """
<p>A claim.<sup><a href="#note" id="mark">1</a></sup> And <a href="/more">a link</a>.</p>
<h4>Code</h4><pre><code class="language-python">
print("a line that is far too long", "for the column that it stands in", "and so must scroll")</code></pre>
<table><tr><th>Tree</th><th>Years</th></tr><tr><td>Oak</td><td>900</td></tr></table>
<figure><img src="/moss.png" width="300" height="200"><figcaption>Moss.</figcaption></figure>
<blockquote><p>A quotation.</p></blockquote>
<iframe src="https://www.youtube.com/embed/abcdefghijk"></iframe>
<ol><li id="note">The source of the claim. <a href="#mark">↩</a></li></ol>
"""


def fill_library(client, site):
    site["/moss.png"] = site["/favicon.ico"] = PNG
    outdoors = client.category("Outdoors")
    return SimpleNamespace(
        outdoors=outdoors,
        garden=client.subscribe(
            site.publish(*GARDEN, path="/garden", title="Garden"), category_id=outdoors["id"]
        ),
        coast=client.subscribe(site.publish(item("Tides", hour=5), path="/coast", title="Coast")),
    )


def numbered(count):
    """Items that a list shows as Post 1, Post 2 and so on."""
    return [item(f"Post {number}", hour=count - number) for number in range(count, 0, -1)]


def episode(site, title, seconds=600):
    """An item with a silent sound file, which can be sought in."""
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(b"\x80" * 8000 * seconds)
    data = file.getvalue()

    def from_range(seen):
        start = int(seen.headers.get("range", "bytes=0-").removeprefix("bytes=").split("-")[0])
        headers = {"Content-Type": "audio/wav", "Content-Range": f"bytes {start}-{len(data) - 1}/{len(data)}"}
        return Reply(data[start:], 206, headers)

    site["/episode.wav"] = from_range
    return item(title, hour=0, extra=f'<enclosure url="/episode.wav" type="audio/wav" length="{len(data)}"/>')
