"""Reading our own ZIP back."""
