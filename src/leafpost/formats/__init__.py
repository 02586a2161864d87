"""Pure functions: bytes or text in, values out. No network, clock or database."""
