"""The one client for every outbound request: guarded, bounded and polite."""

from leafpost.infra.fetch.answer import Answer
from leafpost.infra.fetch.credentials import Credentials
from leafpost.infra.fetch.errors import FetchError
from leafpost.infra.fetch.fetcher import Fetcher
from leafpost.infra.fetch.pages import PageFetcher
from leafpost.infra.fetch.receipt import Receipt
from leafpost.infra.fetch.settings import FetchSettings

__all__ = ["Answer", "Credentials", "FetchError", "FetchSettings", "Fetcher", "PageFetcher", "Receipt"]
