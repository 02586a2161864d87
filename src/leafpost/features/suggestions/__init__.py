"""Unread articles that resemble a user's favourites, from that user's own data alone."""
