"""Ranking targets by their likeness to queries, and saying where each hit lies."""
