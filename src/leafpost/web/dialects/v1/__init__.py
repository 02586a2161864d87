"""`/v1`: health checks and Bearer tokens."""
