"""Saving pages, and fetching them, their images and the full text of feed items."""
