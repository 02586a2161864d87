"""HTTP only: routes translate a request and call a feature."""
