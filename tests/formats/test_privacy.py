import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leafpost.formats.privacy import feed_has_secret, privacy_of_link


@pytest.mark.parametrize(
    ("address", "as_link", "as_feed"),
    [
        pytest.param("a.example/feed.xml?cat=12&author=ann&keyword=tea", False, False, id="plain"),
        pytest.param("a.example/@ann/rss", False, False, id="at-sign-in-the-path"),
        pytest.param("a.example/best-of-2024-and-2025-in-review/feed", False, False, id="long-slug"),
        pytest.param("a.example/TheGreatBigPodcastShow2020", False, False, id="camel-case"),
        pytest.param("a.example/news?monkey=1&token=", False, False, id="near-misses"),
        pytest.param(
            "www.youtube.com/feeds/videos.xml?channel_id=UC4a9Gb7d2Xw0zQ1kPq8Lm3A", False, False, id="channel"
        ),
        pytest.param("ann:pw@a.example/", True, True, id="password"),
        pytest.param("a.example/rss?auth=x", True, True, id="auth"),
        pytest.param("a.example/rss?a=1&Private_Token=x", True, True, id="token"),
        pytest.param("a.example/rss?api%5Fkey=x", True, True, id="encoded-name"),
        pytest.param("a.example/f?X-Amz-Signature=x", True, True, id="signed"),
        pytest.param("a.example/p;jsessionid=x", True, True, id="session-in-the-path"),
        pytest.param("a.example/p#access_token=x", True, True, id="fragment"),
        pytest.param("a.example/private/0b1e4c52-77aa-4f0e-9d3c-5a6b7c8d9e0f.rss", False, True, id="uuid"),
        pytest.param("a.example/.rss?feed=9f86d081884c7d659a2feaa0c55ad015&user=ann", False, True, id="hex"),
        pytest.param("a.example/feeds/k3v9x0qpl2m7zt4a.xml", False, True, id="random-name"),
        pytest.param("a.example/f/xQz-LkPwe_RtYbnMq-aSdFgH", False, True, id="base64"),
        pytest.param("a.example/feed/ann/k3Vq9XpL2mZt4a/unread", False, True, id="short-key"),
        pytest.param("a.example/alerts/01234567890123456789/1", False, True, id="all-digits"),
        pytest.param("a.example/private/ann.rss", False, True, id="says-private"),
        pytest.param("a.example/ann.private.atom", False, True, id="says-private-in-its-name"),
        pytest.param("a.example/private-equity/feed", False, False, id="about-privacy"),
    ],
)
def test_secrets_in_addresses(address, as_link, as_feed):
    assert privacy_of_link(f"https://{address}") == ("secret_link" if as_link else None)
    assert feed_has_secret(f"https://{address}") is as_feed


@pytest.mark.parametrize(
    ("address", "reason"),
    [
        pytest.param("omnivore.app/no_url?q=66a92214", "mail", id="omnivore-mail"),
        pytest.param("wiki/Salaries", "local_link", id="bare-name"),
        pytest.param("Git.LAN.:3000/", "local_link", id="local-ending"),
        pytest.param("nas.tail1234.ts.net/", "local_link", id="tailnet"),
        pytest.param("192.168.1.4/", "local_link", id="private-address"),
        pytest.param("[fd00::1]/", "local_link", id="private-ipv6"),
        pytest.param("lan.example.org/a.local", None, id="near-miss"),
        pytest.param("localhost:8000/", None, id="this-machine"),
    ],
)
def test_where_a_link_leads(address, reason):
    assert privacy_of_link(f"https://{address}") == reason


@settings(derandomize=True, max_examples=100)
@given(st.text())
def test_a_token_is_found_after_anything(rest):
    assert privacy_of_link(f"https://{rest}&token=x") == "secret_link"
