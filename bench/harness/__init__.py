"""What the rows and the studies share: libraries, a running instance, timing and the table."""
