"""Rules, which act on articles as they arrive or are saved, and saved searches."""
