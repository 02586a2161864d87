"""What each user has to read: articles, their links to them, and the counters."""
