"""The Fever API: one address, whose flags say what to do and what to send."""
