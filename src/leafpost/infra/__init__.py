"""Parts that know nothing of reading: database, fetching, secrets, jobs and the like."""
