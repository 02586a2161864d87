"""Telling people of new articles, by Web Push, ntfy and webhooks."""
