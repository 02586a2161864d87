"""From a fetched page or file to the article in it."""
