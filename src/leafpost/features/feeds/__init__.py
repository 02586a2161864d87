"""Feeds, fetched once for everyone, and each user's subscriptions and folders."""
