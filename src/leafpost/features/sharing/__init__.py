"""Labels that are published at a secret address."""
