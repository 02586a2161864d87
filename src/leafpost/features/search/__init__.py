"""The full-text index. Text and query arrive normalised, so both databases find the same."""
