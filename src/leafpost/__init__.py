"""One self-hosted place for everything you read."""

__version__ = "0.1.0.dev0"
