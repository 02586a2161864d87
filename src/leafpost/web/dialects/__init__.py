"""Other products' APIs, as thin translations over the same features."""
