"""The validated configuration of a build."""
