"""The settings: from the environment, over an optional TOML file, over the defaults."""

from leafpost.config.loading import load_settings
from leafpost.config.settings import Settings

__all__ = ["Settings", "load_settings"]
