"""Checking all that is stored, and making again what can be derived from the rest."""
