"""One package for each capability, with its rules and its SQL."""
