"""Summaries on request, by the language model that the operator names."""
