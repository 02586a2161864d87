"""What a rule asks of an article, and which of many rules an article meets."""
