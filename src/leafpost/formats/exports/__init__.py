"""Other products' export files, and our own."""
