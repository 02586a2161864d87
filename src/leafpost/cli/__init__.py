"""The `leafpost` command. Each command imports what it needs when it runs, so `--help` is quick."""

from leafpost.cli.main import main

__all__ = ["main"]
