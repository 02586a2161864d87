"""Search's view of text. Articles and queries are normalised here, once, for both databases."""
