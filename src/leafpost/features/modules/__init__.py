"""Each user's named settings, with revisions."""
