"""The web app, in Chromium."""

from bench.harness.rows import row
from bench.harness.run import Run
from bench.studies.web_app import in_chromium


@row(spoils=True)
def web_app(run: Run) -> None:
    for figure in in_chromium(run.server, run.web, run.shape.readers_feeds, run.counts()["unread"] // 2):
        run.add(figure)
