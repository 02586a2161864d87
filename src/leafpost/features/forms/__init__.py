"""Website forms become e-mail. A submission is stored first, and its mail leaves through the outbox."""
