"""Website forms: each at its own path, for visitors who have no account."""
