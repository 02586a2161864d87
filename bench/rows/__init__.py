"""Each function here times one feature on a library, and checks every answer."""
