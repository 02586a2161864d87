"""The public black-box cases, played against `leafpost serve`."""

import subprocess
import sys

from tests.support.servers import LEAFPOST, environment


def test_every_feed_case_passes(shared, database_url):
    done = subprocess.run(
        [sys.executable, shared / "cases" / "run", "--leafpost", LEAFPOST],
        env=environment(CASES_DATABASE_URL=database_url),
        capture_output=True,
        text=True,
    )

    assert (done.returncode, done.stdout.endswith(" 0 failed\n")) == (0, True), done.stdout + done.stderr
