"""The Google Reader API, as Miniflux and FreshRSS serve it and their clients use it."""
