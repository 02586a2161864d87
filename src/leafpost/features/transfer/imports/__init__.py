"""Moving in: from an export file, or from a Miniflux server."""
