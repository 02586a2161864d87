"""Passages that a user has marked, with their notes. They anchor by quote and context, never by position."""
