"""What the worker's recurring queries cost on a million feeds and 100,000 users, with nothing to do."""

import asyncio
import time
from contextlib import ExitStack
from pathlib import Path

from bench.studies.costs.meter import Meter
from leafpost.features.admin.measures import take_census
from leafpost.features.digests.recipients import concerned_recipients, pressing_recipients
from leafpost.features.feeds.resting import review_rests
from leafpost.features.feeds.sources import Sources
from leafpost.formats.bodies import pack_body
from tests.support.servers import Server

FEEDS, USERS, ARTICLES = 1_000_000, 100_000, 200_000

# No worker runs, so none of these is fetched. One feed in ten is on one large host.
_FILL = f"""
    SET session_replication_role = replica;
    SET maintenance_work_mem = '256MB';
    INSERT INTO users (public_id, username, folded_name, password_hash, digest_frequency, created_at)
    SELECT md5(n::text), 'user' || n, 'user' || n, repeat('x', 97),
           CASE n % 5 WHEN 0 THEN 'daily' ELSE 'never' END, 0
    FROM generate_series(1, {USERS}) AS n;
    INSERT INTO feeds (address_key, url, host, title, site_url, etag, checked_at, succeeded_at, next_check_at,
                       icon_due_at, created_at)
    SELECT lpad(n::text, 32, '0'), 'https://' || host || '/feeds/' || n, host, 'The title of feed ' || n,
           'https://' || host, md5(n::text), now, now, now + 3600 + n * 7919::bigint % 86400, 4e9, 0
    FROM generate_series(1, {FEEDS}) AS n, (SELECT extract(epoch FROM now())::bigint AS now) AS time,
         LATERAL (SELECT CASE n % 10 WHEN 0 THEN 'large' ELSE n::text END || '.invalid' AS host) AS named;
    INSERT INTO subscriptions (user_id, feed_id, created_at)
    SELECT 1 + id * {USERS} / ({FEEDS} + 1), id, 0 FROM feeds
"""
# The reader has the first thousand. Every tenth article holds the word "common".
_ADD_ARTICLES = f"""
    INSERT INTO articles (feed_id, body_id, url_key, link_key, title_key, text_key, title, tags, enclosures,
                          summary)
    SELECT n, 1, n, n, n, n, 'Article ' || n, '[]', '[]', repeat('x', 300)
    FROM generate_series(1, {ARTICLES}) AS n;
    INSERT INTO links (user_id, subscription_id, article_id, shown_id, sort_at, created_at, updated_at)
    SELECT CASE WHEN id <= 1000 THEN 1 ELSE 2 + id / 10 END, id, id, id, id, 0, 0 FROM articles;
    INSERT INTO search_index (id, words, title)
    SELECT id, CASE id % 10 WHEN 0 THEN ' common' ELSE ' other' END || ' w' || id % 999 || ' ', ''
    FROM articles
"""


def scans(meter: Meter, folder: Path, stack: ExitStack) -> None:
    server = Server(folder, DATABASE_URL=meter.database.url, BASE_URL="http://reader.invalid")
    stack.callback(server.stop)
    features = server.features
    sources = Sources(features.db, None, server.now)
    reader = server.sign_in()
    meter.sql.execute(_FILL)
    meter.sql.execute("INSERT INTO bodies (hash, packed) VALUES (%s, %s)", pack_body("<p>Text.</p>"))
    meter.sql.execute(_ADD_ARTICLES)
    meter.sql.execute("VACUUM ANALYZE")
    for table, rows in (("users", USERS), ("feeds", FEEDS), ("subscriptions", FEEDS)):
        print(f"Stored: a row of {table}, {meter.size_of(table) / rows:,.0f} B")

    def measure(name: str, chore, times: int = 1) -> None:
        theirs, ours = meter.postgresql_ms(), time.process_time()
        for _ in range(times):
            server.run(chore())
        ours, theirs = (time.process_time() - ours) * 1_000, meter.postgresql_ms() - theirs
        print(f"{name:56}{ours / times:9,.1f} Leafpost ms {theirs / times:9,.1f} PostgreSQL ms", flush=True)

    def look_for_due(name: str, but_hosts: list[str]) -> None:
        # Often enough for the statement to be prepared, as it is in a worker.
        measure(f"Looking for due feeds: {name}", lambda: sources.longest_due(200, but_hosts), times=12)

    server.run(sources.longest_due(200, []))
    look_for_due("none", [])
    measure("Looking for icons to fetch", features.icons.fetch_due)
    measure("Planning WebSub", features.hub_requests.plan_all)
    measure("Looking for due digests", lambda: features.db.scan(pressing_recipients, [], 0, 1), times=12)
    measure("Listing who gets digests", lambda: features.db.scan(concerned_recipients))
    measure("Counting users and feeds", lambda: take_census(features.db))
    measure("Sweeping subscriptions", features.sweeping.unsubscribed)
    measure("Sweeping feeds", features.sweeping.unfollowed_feeds)
    measure("Sweeping 200,000 articles", features.sweeping.unlinked_articles)
    measure("Searching one's own 1,000 of them", lambda: asyncio.to_thread(reader.found, "common"), times=12)
    meter.sql.execute(
        "UPDATE feeds SET next_check_at = checked_at - id % 60 WHERE id % 1000 = 1; ANALYZE feeds"
    )
    look_for_due("1,000", [])
    meter.sql.execute("UPDATE feeds SET next_check_at = id WHERE host = 'large.invalid'; ANALYZE feeds")
    look_for_due("behind a busy host's 100,000", ["large.invalid"])
    meter.sql.execute("UPDATE feeds SET is_pushed = true WHERE host = 'large.invalid'; ANALYZE feeds")
    measure("Resting 100,000 pushed feeds", lambda: review_rests(features.db, server.now()))
    meter.sql.execute("VACUUM ANALYZE feeds")
    look_for_due("behind 100,000 pushed ones", [])
    measure("Looking for feeds to rest", lambda: review_rests(features.db, server.now()), times=12)
