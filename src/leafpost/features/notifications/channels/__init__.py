"""Each kind of destination: what its address must be, and the request that carries a notice."""
