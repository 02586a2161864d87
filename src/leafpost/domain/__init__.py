"""Shared values, events, errors and protocols. Imports nothing else of Leafpost."""
