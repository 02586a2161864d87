"""Newsletters: mail comes in by a secret address or from a mailbox, and each sender becomes a feed."""
