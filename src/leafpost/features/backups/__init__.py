"""The whole instance in one file, and back into either database."""
