"""Reading XML as publishers really write it; shared by feeds and OPML."""
