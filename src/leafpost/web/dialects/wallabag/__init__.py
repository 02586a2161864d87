"""wallabag's API, under /wallabag. Its entries are the saved articles, and its tags the labels."""
