"""Newsletters: a message as it was delivered in, an article out."""
