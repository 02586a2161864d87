"""Suggestions and the best of the unread, by e-mail."""
