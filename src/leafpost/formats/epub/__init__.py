"""EPUB 3 books."""
