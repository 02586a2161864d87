"""What an operator sees of the whole instance: its users, its health and its metrics."""
