"""Targets that are described once, for many searches."""
