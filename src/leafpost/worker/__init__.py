"""Decides when things run: polling, jobs, outbox delivery and housekeeping."""
