"""`/v1`: a small JSON API for subscriptions and articles, with envelopes and errors of its own."""
