"""Moving out: the whole account as a ZIP, saved pages as a list, and books."""
