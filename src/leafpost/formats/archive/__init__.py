"""Leafpost's own ZIP, which docs/move-out.md describes."""
