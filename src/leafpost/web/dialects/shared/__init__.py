"""Published labels, as a page and a feed for anyone who has the address."""
