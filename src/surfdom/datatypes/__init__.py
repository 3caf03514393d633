"""The few types that stages pass to each other."""
