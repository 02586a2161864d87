"""What nodes share through Valkey. Losing it loses nothing."""
