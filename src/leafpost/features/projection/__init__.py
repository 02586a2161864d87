"""Copies of users' and modules' views: in each node, and in Valkey for all of them."""
